#pragma once

#include "core/lab/slurm/prospects.hpp"
#include "server/hub/caller.hpp"
#include "server/hub/fleet.hpp"

namespace warproom {

/// The routes by which an admin groups devices and sets their rules.
class Pools {
public:
    Pools(Store& store, const Fleet& fleet, Announce announce)
        : store_(store), fleet_(fleet), announce_(std::move(announce)) {}

    Pool handle(const api::SavePool& request, const Caller& caller);
    api::Done handle(const api::RemovePool& request, const Caller& caller);
    api::Done handle(const api::DrainDevice& request, const Caller& caller);

    /// With their slots, and whether they are draining. `running` is not filled in.
    std::vector<Device> devices(const std::vector<Pool>& pools) const;
    /// For the embedded lab: makes sure of the pool "local", adds these to it, and assigns its one person.
    void share_locally(const std::vector<DeviceId>& devices);

    /// What the pools that borrow from Slurm may yet get.
    const std::vector<Prospect>& prospects() const { return prospects_; }
    void set_prospects(std::vector<Prospect> prospects) { prospects_ = std::move(prospects); }

private:
    std::uint64_t largest_memory(const std::vector<DeviceId>& devices) const;

    Store& store_;
    const Fleet& fleet_;
    Announce announce_;
    std::vector<Prospect> prospects_;
};

/// For the audit log. Empty if there is no such record.
template <class Record>
std::string name_of(const std::vector<Record>& records, decltype(Record::id) id,
                    std::string Record::* field) {
    for (const Record& record : records) {
        if (record.id == id) {
            return record.*field;
        }
    }
    return {};
}

} // namespace warproom
