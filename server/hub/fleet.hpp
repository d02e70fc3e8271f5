#pragma once

#include "core/store/store.hpp"

#include <map>

namespace warproom {

using Announce = std::function<void(api::Change)>;

/// The lab's machines and devices as they are now, kept up to date by heartbeats.
class Fleet {
public:
    /// With `trust_last_seen`, a server that was online moments ago still is, so a restart refuses no run.
    Fleet(Store& store, Announce announce, bool trust_last_seen);

    /// Null if there is none.
    const EnrolledMachine* find(MachineId id) const;
    /// Empty without a voucher. Throws Failure (bad_ticket).
    std::optional<MachineId> vouched_pc(const std::optional<std::string>& voucher, Timestamp now) const;
    std::vector<Machine> machines() const;
    /// `running` is not filled in.
    std::vector<Device> devices() const;

    void add(const EnrolledMachine& enrolled);
    /// Returns the devices that the hub has never seen before.
    std::vector<DeviceId> hear(MachineId id, const api::Heartbeat& heartbeat,
                               const std::string& peer_address);
    void seat(MachineId id, const std::string& login);
    /// Takes machines that have missed their heartbeats offline.
    void notice_silence();

private:
    struct Presence {
        EnrolledMachine enrolled;
        double heard = 0; ///< on the steady clock
        double saved = 0;
    };

    std::vector<DeviceId> hear_devices(MachineId id, const std::vector<api::DeviceState>& states);
    void go_offline(Presence& presence);
    void save(Presence& presence);
    void keep_if_possible(const std::function<void()>& write);

    Store& store_;
    Announce announce_;
    std::map<MachineId, Presence> machines_;
    std::map<DeviceId, Device> devices_;
    double quiet_until_ = 0;
};

} // namespace warproom
