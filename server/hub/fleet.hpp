#pragma once

#include "core/store/store.hpp"

#include <map>
#include <set>

namespace warproom {

using Announce = std::function<void(api::Change)>;

/// "GPU server 'north'"
std::string title(const Machine& machine);

/// The lab's machines and devices as they are now, kept up to date by heartbeats. A heartbeat that changes
/// nothing touches only its own machine, and writes nothing: `tick` saves for all of them at once.
class Fleet {
public:
    /// With `trust_last_seen`, a server that was online moments ago still is, so a restart refuses no run.
    Fleet(Store& store, Announce announce, bool trust_last_seen);
    Fleet(const Fleet&) = delete;
    Fleet& operator=(const Fleet&) = delete;
    ~Fleet() { save(); }

    /// Null if there never was one. A removed one is offline for good.
    const EnrolledMachine* find(MachineId id) const;
    /// Throws Failure (not_found), for a removed one too.
    const EnrolledMachine& get(MachineId id) const;
    /// Empty without a voucher, or with that of a removed PC. Throws Failure (bad_ticket).
    std::optional<MachineId> vouched_pc(const std::optional<std::string>& voucher, Timestamp now) const;
    /// The hub's time as that machine reckons it from its last heartbeat. It differs from the hub's own for a
    /// moment after the hub's clock has been set.
    Timestamp time_at(MachineId id) const;
    std::vector<Machine> machines() const;
    /// `running` is not filled in.
    std::vector<Device> devices() const;
    /// That machine, then the others from the same disk image, as a service of that age finds them.
    std::vector<Relative> family_of(MachineId id, const std::string& instance, double age_s) const;

    /// These follow changes that have been made in the store.
    void add(const EnrolledMachine& enrolled);
    void update_identity(const EnrolledMachine& enrolled);
    void rename(MachineId id, const std::string& name);
    void remove(MachineId id);
    void arrange(const std::vector<api::SeatChange>& changes);

    /// From now on, only this service's heartbeats count for the machine.
    void hand_to(MachineId id, const std::string& instance);
    /// Returns the devices that the hub has never seen before.
    std::vector<DeviceId> hear(MachineId id, const api::Heartbeat& heartbeat,
                               const std::string& peer_address);
    void seat(MachineId id, const std::string& login);
    /// From every PC.
    void unseat(const std::string& login);
    /// Everyone who has done nothing at their PC for this long.
    void unseat_idle(double seconds);

    /// Every second: takes machines that have missed their heartbeats offline, and saves.
    void tick();
    void save() noexcept;

private:
    struct Presence {
        EnrolledMachine enrolled;
        std::string instance;            ///< of its service; empty if that has stopped, or not spoken yet
        std::optional<Timestamp> told;   ///< the time that it was last given
        std::optional<std::string> away; ///< who was seated when it fell silent
        std::vector<DeviceId> devices;
        // On the steady clock:
        double heard = 0;
        double saved = 0;
        double used = 0; ///< by whoever is seated
    };

    bool hear_devices(Presence& presence, const std::vector<api::DeviceState>& states,
                      std::vector<DeviceId>& added);
    Device& device_for(Presence& presence, const DeviceDescription& description,
                       std::vector<DeviceId>& added);
    void go_offline(Presence& presence, const std::string& reason);
    void change(const Presence& presence);

    Store& store_;
    Announce announce_;
    std::map<MachineId, Presence> machines_;
    std::map<DeviceId, Device> devices_;
    std::set<MachineId> unsaved_;
    std::vector<Sample> samples_;
    bool sampled_ = false; ///< since the last tick
    double ticked_;
    double awake_since_;
    double quiet_until_ = 0;
};

} // namespace warproom
