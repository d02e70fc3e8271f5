#pragma once

// What travels inside a run's TLS connection.

#include "core/lab/run_report.hpp"
#include "core/protocol/trace.hpp"
#include "core/protocol/wire.hpp"
#include "gpu/devices/device_types.hpp"

#include <chrono>

template <>
inline constexpr std::uint32_t warproom::wire::largest_value<cudaError_t> = cudaErrorApiFailureBase;

namespace warproom::gpu {

using Nanoseconds = std::chrono::nanoseconds;

/// From the program, followed by `size` bytes of arguments. The bytes of an upload or an image follow those.
struct CallHeader {
    std::uint32_t number = 0;
    std::uint32_t size = 0;
    std::int64_t host_ns = 0; ///< the program's own time so far, without its waits on Warproom
};

enum class FrameKind : std::uint32_t {
    reply,         ///< a Reply, then the call's Out parameters
    download,      ///< a DownloadId, then its next bytes
    lane_download, ///< a LaneDownload; the bytes come on the next lane
    output,        ///< kernels' printf
    errors,        ///< kernels' failed assertions
    heartbeat,     ///< empty
    ending,        ///< a Fault, unasked: the node has ended the run
    pages,         ///< an Address, then pages from there that differ from the program's
};

/// From the worker, followed by `size` bytes.
struct FrameHeader {
    FrameKind kind{};
    std::uint32_t size = 0;
};

inline constexpr std::size_t largest_call = 64 * 1024;
inline constexpr std::size_t transfer_chunk = 1024 * 1024;
inline constexpr std::size_t largest_frame = 2 * transfer_chunk;
inline constexpr std::uint64_t most_image_bytes = std::uint64_t{1} << 30;   ///< for one run, in all
inline constexpr std::uint64_t most_output_bytes = std::uint64_t{64} << 20; ///< from one run's kernels

inline constexpr std::chrono::milliseconds heartbeat_interval{500};
inline constexpr std::chrono::seconds silence_limit{4};

/// The end of a run's use of its device: every later call returns `status`.
struct Fault {
    Status status = cudaSuccess;
    Outcome outcome = Outcome::gpu_fault;
    std::string detail;
};

/// Device memory was refused. The program may cope; if it fails, this was the cause.
struct Shortage {
    Outcome outcome = Outcome::memory_limit;
    std::string detail;

    void explain(RunReport& report) const {
        if (report.outcome == Outcome::failed || report.outcome == Outcome::crashed ||
            report.outcome == Outcome::gpu_fault) {
            report.outcome = outcome;
            report.detail = detail;
        }
    }
};

struct Reply {
    Status status = cudaSuccess;
    std::optional<Fault> fault;
    std::optional<Shortage> shortage; ///< the first, once
    bool idle = false;                ///< the device has no work left
    std::uint64_t promised_bytes = 0; ///< may be mapped without asking, until the next reply
    std::int64_t in_device_ns = 0;    ///< the worker's time inside device calls, so far
    std::int64_t busy_ns = 0;         ///< the time for which the device had work, so far
    std::vector<BusySpell> spells;    ///< those that have ended since the last reply
};

using ImageHash = std::array<std::uint64_t, 2>;

struct Welcome {
    DeviceFacts facts;
    std::vector<ImageHash> stored_images;
    std::uint32_t lanes = 0; ///< how many each way the server would use
};

/// A kernel or a variable. Its module is loaded, from the stored image, when first named.
struct Symbol {
    ModuleId module{};
    ImageHash image{};
    std::string name;
    std::uint64_t variable_bytes = 0; ///< of the whole module
};

enum class DownloadId : std::uint32_t {};

struct LaneDownload {
    DownloadId id{};
    std::uint32_t size = 0;
};

enum class Direction : std::uint8_t { up, down };

struct Transfer {
    Address address = 0;
    std::uint64_t size = 0;
    StreamId stream{};
    bool blocking = false; ///< it must have ended before the next call begins
    bool uses_lanes = false;
    bool is_pinned = false; ///< a local GPU would reach the program's memory directly
};

/// What a wait is for.
struct Awaited {
    enum class Kind : std::uint8_t { device, stream, event };

    Kind kind = Kind::device;
    std::uint32_t id = 0;

    static Awaited of(StreamId stream) { return {Kind::stream, static_cast<std::uint32_t>(stream)}; }
    static Awaited of(EventId event) { return {Kind::event, static_cast<std::uint32_t>(event)}; }
};

/// How many microseconds the worker waits before it answers cudaErrorNotReady.
using Patience = std::uint16_t;
inline constexpr Patience endless_patience = UINT16_MAX;

/// By the warps in a block, from 1.
using Occupancies = std::array<std::int32_t, 32>;

template <class Header>
std::span<std::byte> bytes_of(Header& header) {
    static_assert(std::has_unique_object_representations_v<Header>);
    return std::as_writable_bytes(std::span(&header, 1));
}

} // namespace warproom::gpu
