#pragma once

#include "core/lab/records.hpp"
#include "core/protocol/routes/replies.hpp"

namespace warproom::api {

/// Makes the pool, or replaces the devices of the one with this name.
struct SavePool {
    static constexpr std::string_view route = "POST /v1/pools";
    using Reply = Pool;
    std::string name;
    std::vector<DeviceId> devices;
    std::optional<PoolRules> rules; ///< without them, the pool keeps its own, or gets the defaults
};
struct RemovePool {
    static constexpr std::string_view route = "DELETE /v1/pools/{id}";
    using Reply = Done;
    PoolId id{};
};
/// A draining device finishes its runs, and gets no new one.
struct DrainDevice {
    static constexpr std::string_view route = "POST /v1/devices/{id}/drain";
    using Reply = Done;
    DeviceId id{};
    bool draining = true;
};
/// By its IANA name, such as "Europe/Madrid".
struct SetTimeZone {
    static constexpr std::string_view route = "POST /v1/time-zone";
    using Reply = Done;
    std::string name;
};
/// Without `weekly`, replaces the holder's other assignment without one. With it, adds to the timetable.
struct Assign {
    static constexpr std::string_view route = "POST /v1/assignments";
    using Reply = Assignment;
    std::optional<PersonId> person;
    std::optional<MachineId> machine;
    std::optional<PoolId> pool;
    std::optional<DeviceId> device;
    std::optional<CourseId> course;
    std::optional<std::string> section;
    std::optional<WeeklyTime> weekly;
};
struct Unassign {
    static constexpr std::string_view route = "DELETE /v1/assignments/{id}";
    using Reply = Done;
    AssignmentId id{};
};

} // namespace warproom::api
