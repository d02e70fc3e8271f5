#pragma once

// What an OpenCL run's calls and frames carry, and a type in `calls` for each step of calls.def.
//
// The worker never waits for the device on a program's behalf. It says when each command has ended, in a
// `download` frame, and the ICD does the waiting. So one thread can set a user event while another waits.

#include "gpu/calls/table.hpp"
#include "gpu/devices/opencl/api.hpp"

#include <map>

namespace warproom::gpu::opencl {

/// Of a queue, buffer, program, kernel or event. The ICD makes them up, in rising order.
enum class Id : std::uint64_t {};

using Triple = std::array<std::size_t, 3>;

/// For a program's source or binary, and for its build log.
inline constexpr std::size_t largest_message = std::size_t{128} << 20;

/// What every call that gives a queue work begins with.
struct Command {
    Id event{};
    Id queue{};
    std::vector<Id> after; ///< one that the worker has forgotten has ended well
};

/// The corner of a box in a buffer. The pitches are never 0.
struct Place {
    Id buffer{};
    Triple origin{};
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;
};

struct Range {
    std::uint32_t dimensions = 1;
    Triple offset{};
    Triple global{};
    std::optional<Triple> local;
};

/// Local memory, or a null buffer.
struct NoValue {
    std::size_t size = 0;
};
/// An Id is a buffer's.
using Argument = std::variant<NoValue, Id, Bytes>;

struct Header {
    std::string name;
    Id program{};
};

/// Which of the clGet...Info functions is asked.
enum class Topic : std::uint8_t { program, build, kernel, work_group, argument };

struct Question {
    Topic topic{};
    Id subject{};
    cl_uint name = 0;
    cl_uint argument = 0;
};

/// One answer of clGetDeviceInfo, as the program is to see it.
struct Fact {
    cl_device_info name = 0;
    Bytes value;
};

/// Begins a `reply` frame. The call's Out parameters follow, whatever its status.
struct Reply {
    cl_int status = CL_SUCCESS;
    std::optional<Shortage> shortage; ///< the first, once
    std::int64_t in_device_ns = 0;    ///< spent on this call
};

/// Queued, submitted, started and ended, by the device's clock.
using Times = std::array<cl_ulong, 4>;

/// Begins a `download` frame. What the command has read follows.
struct Completion {
    Id event{};
    cl_int status = CL_COMPLETE;
    bool was_refused = false; ///< it never reached its queue, and `status` says why
    Times times{};
    std::int64_t busy_ns = 0; ///< the time for which the device has worked, so far
    std::int64_t held_ns = 0; ///< and for which its library has held a command: compiling it, for one
};

namespace calls {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define STEP(number, name, effect, handler, ...)                                                             \
    inline constexpr Call<number, Effect::effect __VA_OPT__(, ) __VA_ARGS__> name;
#include "gpu/calls/opencl/calls.def"
// NOLINTEND(bugprone-macro-parentheses)
} // namespace calls

} // namespace warproom::gpu::opencl
