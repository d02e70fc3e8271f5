#pragma once

#include "core/lab/device_choice.hpp"
#include "core/lab/timetable.hpp"
#include "server/hub/pools.hpp"

namespace warproom {

/// The routes that say who may use what, and when.
class Assignments {
public:
    Assignments(Store& store, const Fleet& fleet, const Pools& pools, Announce announce);

    Assignment handle(const api::Assign& request, const Caller& caller);
    api::Done handle(const api::Unassign& request, const Caller& caller);
    api::Done handle(const api::SetTimeZone& request, const Caller& caller);

    const std::string& time_zone() const { return time_zone_; }
    /// A student's own. An instructor's are those of `people`, of their courses and of lab PCs, and the whole
    /// timetable.
    std::vector<Assignment> seen_by(const Caller& caller, const std::vector<Person>& people);
    /// Throws as `make_offer` does.
    Offer offer_for(const Person& person, std::optional<MachineId> machine, DevicePreference preference,
                    bool exclusive, const std::vector<DeviceKind>& builds = {});
    /// The same for the caller's own run. An errand has only its one device.
    Offer offer_for(const Caller& caller, std::optional<MachineId> machine, DevicePreference preference,
                    bool exclusive, const std::vector<DeviceKind>& builds = {});

    /// Every second: announces that a timetable entry has begun or ended.
    void follow_timetable();

private:
    MinuteOfWeek now();
    Assignment with_activity(Assignment assignment);
    Entitlement entitlement_of(const Assignment& assignment);
    std::vector<Assignment> reservations();
    Assignment checked(const api::Assign& request, const Caller& caller);
    bool caller_has_say(const Caller& caller, const Assignment& assignment);
    void require_say(const Caller& caller, const Assignment& assignment);
    void require_free_time(const Caller& caller, const Assignment& assignment);
    std::string describe(const Assignment& assignment);

    Store& store_;
    const Fleet& fleet_;
    const Pools& pools_;
    Announce announce_;
    std::string time_zone_;
    std::optional<std::int64_t> minute_; ///< since 1970
    MinuteOfWeek minute_of_week_;
    std::vector<AssignmentId> in_force_;
};

} // namespace warproom
