#pragma once

#include <cstdint>

namespace warproom {

enum class PersonId : std::int64_t {};
enum class CourseId : std::int64_t {};
enum class JoinCodeId : std::int64_t {};
enum class MachineId : std::int64_t {};
enum class DeviceId : std::int64_t {};
enum class PoolId : std::int64_t {};
enum class AssignmentId : std::int64_t {};
enum class RunId : std::int64_t {};

template <class Id>
constexpr std::int64_t number(Id id) {
    return static_cast<std::int64_t>(id);
}

/// Seconds since 1970 UTC, by the hub's clock.
using Timestamp = double;

} // namespace warproom
