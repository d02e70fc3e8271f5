#pragma once

#include "core/protocol/findings.hpp"
#include "core/protocol/wire.hpp"
#include "gpu/devices/device_types.hpp"

#include <functional>

namespace warproom::gpu {

/// What a worker needs of a device, with CUDA's meaning throughout: work that names a stream is queued and
/// returns at once, and a fault is returned by every later call. One thread makes all the calls.
/// Kernels' printf goes to this process's stdout, and failed assertions to its stderr, no later than the
/// next synchronising call.
class Device {
public:
    virtual ~Device() = default;

    virtual DeviceFacts facts() = 0;
    virtual Status memory_info(MemoryInfo& info) = 0;
    /// What is known of the fault beyond its status, as one sentence; may be empty.
    virtual std::string fault_detail() = 0;

    /// The device's memory that the process holds for itself.
    virtual std::uint64_t own_bytes() { return 0; }
    /// Before each run: takes what the process did without while it waited.
    virtual Status wake() { return cudaSuccess; }
    /// What `own_bytes` is after that.
    virtual std::uint64_t awake_bytes() { return 0; }

    /// Puts zeroed memory at whole pages of the heap; cudaErrorMemoryAllocation when there is too little.
    virtual Status map(Address address, std::uint64_t size) = 0;
    /// Undoes one whole `map`, once queued work has ended.
    virtual Status unmap(Address address) = 0;
    /// Host memory that lasts as long as the device, for `upload` and `download`.
    virtual std::span<std::byte> allocate_staging(std::size_t size) = 0;

    virtual Status upload(Address to, ByteView staged, StreamId stream) = 0;
    virtual Status download(std::span<std::byte> staged, Address from, StreamId stream) = 0;
    virtual Status copy(Address to, Address from, std::uint64_t size, StreamId stream) = 0;
    virtual Status fill(Address to, std::uint8_t value, std::uint64_t size, StreamId stream) = 0;

    virtual Status create_stream(StreamId stream, unsigned flags) = 0;
    virtual Status destroy_stream(StreamId stream) = 0;
    virtual Status query_stream(StreamId stream) = 0;
    virtual Status synchronize_stream(StreamId stream) = 0;
    virtual Status wait_for_event(StreamId stream, EventId event) = 0;

    virtual Status create_event(EventId event, unsigned flags) = 0;
    virtual Status destroy_event(EventId event) = 0;
    virtual Status record_event(EventId event, StreamId stream) = 0;
    virtual Status query_event(EventId event) = 0;
    virtual Status synchronize_event(EventId event) = 0;
    virtual Status elapsed_milliseconds(float& elapsed, EventId start, EventId end) = 0;

    /// The image stays valid until `wipe`.
    virtual Status load_module(ModuleId module, ByteView image) = 0;
    virtual Status find_kernel(KernelFacts& facts, KernelId kernel, ModuleId module,
                               const std::string& name) = 0;
    virtual Status find_variable(Variable& variable, ModuleId module, const std::string& name) = 0;
    /// `arguments` is laid out as the kernel's facts say, and is copied before this returns.
    virtual Status launch(KernelId kernel, const LaunchShape& shape, StreamId stream, ByteView arguments) = 0;

    // A device may lack any of the following. Their arguments come from the program, unchecked.

    virtual Status launch_with(const LaunchOptions&, KernelId, const LaunchShape&, StreamId,
                               ByteView /*arguments*/) {
        return cudaErrorNotSupported;
    }
    /// `attribute` is a cudaFuncAttribute. The next `find_kernel` gives the facts that follow from it.
    virtual Status set_kernel_attribute(KernelId, std::uint32_t /*attribute*/, std::int32_t /*value*/) {
        return cudaErrorNotSupported;
    }
    /// How many such blocks a multiprocessor holds at once; 0 if not even one.
    virtual Status occupancy(std::int32_t& /*blocks*/, KernelId, std::uint32_t /*threads*/,
                             std::uint32_t /*dynamic_shared_bytes*/) {
        return cudaErrorNotSupported;
    }
    /// `limit` is cudaLimitStackSize, cudaLimitPrintfFifoSize or cudaLimitMallocHeapSize.
    virtual Status get_limit(std::uint64_t& /*value*/, std::uint32_t /*limit*/) {
        return cudaErrorNotSupported;
    }
    virtual Status set_limit(std::uint32_t /*limit*/, std::uint64_t /*value*/) {
        return cudaErrorNotSupported;
    }
    /// What a stack of this size for each thread adds to the device's memory in use.
    virtual std::uint64_t stack_bytes(std::uint64_t /*size*/) const { return 0; }

    /// Unless a device has a better way, these two go row by row, and know no arrays.
    virtual Status copy_box(const BoxPlace& to, const BoxPlace& from, const Box& box, StreamId stream);
    virtual Status fill_box(const BoxPlace& to, std::uint8_t value, const Box& box, StreamId stream);

    /// The array is zeroed.
    virtual Status create_array(ArrayId, const ArrayShape&) { return cudaErrorNotSupported; }
    /// Once queued work has ended.
    virtual Status destroy_array(ArrayId) { return cudaErrorNotSupported; }
    /// A texture or a surface is the value that kernels are given, never 0.
    virtual Status create_texture(std::uint64_t& /*texture*/, const TextureSource&, const Sampling&) {
        return cudaErrorNotSupported;
    }
    virtual Status destroy_texture(std::uint64_t /*texture*/) { return cudaErrorNotSupported; }
    virtual Status create_surface(std::uint64_t& /*surface*/, ArrayId) { return cudaErrorNotSupported; }
    virtual Status destroy_surface(std::uint64_t /*surface*/) { return cudaErrorNotSupported; }

    /// Between these two, work for the stream is not done but kept, as a graph to launch at once. For a
    /// device that cannot, the client sends the work anew at each launch.
    virtual Status begin_graph(StreamId) { return cudaErrorNotSupported; }
    virtual Status end_graph(GraphId) { return cudaErrorNotSupported; }
    virtual Status launch_graph(GraphId, StreamId) { return cudaErrorNotSupported; }
    virtual Status destroy_graph(GraphId) { return cudaErrorNotSupported; }

    /// Whether the run's kernels may use all of this range: its heap, or a module's variable.
    virtual bool holds(Address, std::uint64_t /*size*/) const { return false; }
    /// A library's work, in the stream's order. A GPU calls `run` at once, with the driver's stream. The CPU
    /// device calls it when its turn comes, with null, and takes an error for a fault; `written` is for its
    /// checker. Work of one `kind` takes about as long each time.
    virtual Status queue_library_work(StreamId, std::uint64_t /*kind*/,
                                      const std::vector<Variable>& /*written*/,
                                      const std::function<Status(void*)>& /*run*/) {
        return cudaErrorNotSupported;
    }

    // A checked run also tells the device of each cudaMalloc and cudaFree. Only the CPU device checks.
    virtual Status start_check() { return cudaSuccess; }
    virtual Status note_allocation(Address, std::uint64_t /*size*/, const SourceLine&) { return cudaSuccess; }
    virtual Status note_release(Address, const SourceLine&) { return cudaSuccess; }
    /// Gives all that the run's checks have found, once queued work has ended or a moment has passed. A fault
    /// is left for the next call to return.
    virtual Status await_findings(std::vector<Finding>&, bool& has_ended) {
        has_ended = true;
        return cudaSuccess;
    }

    /// cudaErrorNotReady while any stream has work. Cheap: the worker polls it.
    virtual Status query() = 0;
    virtual Status synchronize() = 0;
    /// The one call for any thread. It changes as queued work ends, so it stands still during one long
    /// kernel.
    virtual std::uint64_t work_done() const = 0;
    /// Waits for queued work, then frees all that the run has made but staging memory, and restores limits.
    virtual Status wipe() = 0;
    /// After `wipe`: whether nothing of the run is left, so that the process may serve another.
    virtual bool is_reusable() = 0;
};

/// Calls `work(slice, row)` until it fails.
template <class Work>
Status for_each_row(const Box& box, const Work& work) {
    constexpr std::uint64_t most_rows = std::uint64_t{1} << 24;
    if (box.rows > most_rows || box.slices > most_rows || box.rows * box.slices > most_rows) {
        return cudaErrorInvalidValue;
    }
    for (std::uint64_t index = 0; index < box.rows * box.slices; ++index) {
        if (const Status status = work(index / box.rows, index % box.rows)) {
            return status;
        }
    }
    return cudaSuccess;
}

inline Status Device::copy_box(const BoxPlace& to, const BoxPlace& from, const Box& box, StreamId stream) {
    if (to.array != ArrayId{} || from.array != ArrayId{}) {
        return cudaErrorNotSupported;
    }
    return for_each_row(box, [&](std::uint64_t slice, std::uint64_t row) {
        return copy(to.start_of(slice, row), from.start_of(slice, row), box.row_bytes, stream);
    });
}

inline Status Device::fill_box(const BoxPlace& to, std::uint8_t value, const Box& box, StreamId stream) {
    return for_each_row(box, [&](std::uint64_t slice, std::uint64_t row) {
        return fill(to.start_of(slice, row), value, box.row_bytes, stream);
    });
}

} // namespace warproom::gpu
