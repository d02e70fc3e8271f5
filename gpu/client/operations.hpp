#pragma once

// The work that a stream can be given. It is done at once or, while the stream is captured, kept in a graph.
// Each is checked when it is made.

#include "gpu/client/program_code.hpp"

#include <vector_types.h>

#include <functional>
#include <memory>
#include <variant>

namespace warproom::gpu {

class Session;
struct Graph;

struct KernelLaunch {
    const Member* kernel = nullptr;
    LaunchShape shape;
    std::optional<LaunchOptions> options;
    Bytes arguments;
};

struct LibraryWork {
    std::string function;
    Bytes arguments;
};

/// An address here may be the host's.
struct Copy {
    BoxPlace to;
    BoxPlace from;
    Box box;
    bool is_async = true;
};

struct Fill {
    BoxPlace to;
    Box box;
    std::uint32_t value = 0;
    std::uint32_t value_bytes = 1;
    bool is_async = true;
};

struct HostCall {
    /// It is told of a fault.
    std::function<void(Status)> function;
};

struct ChildGraph {
    std::shared_ptr<const Graph> graph;
};

struct EventRecord {
    cudaEvent_t event = nullptr;
};

struct EventWait {
    cudaEvent_t event = nullptr;
};

/// A node that only orders others.
struct NoWork {
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
};

using Operation =
    std::variant<NoWork, KernelLaunch, LibraryWork, Copy, Fill, HostCall, ChildGraph, EventRecord, EventWait>;

/// What every runtime function that takes a stream does with its work.
void submit(Session& session, cudaStream_t stream, Operation operation);
void perform(Session& session, const Operation& operation, StreamId stream);

/// Whether it is all the device's, so that the device can keep it in a graph of its own.
bool needs_no_host(Session& session, const Operation& operation);
/// Sends such an operation to a stream that the device is recording.
void record(Session& session, const Operation& operation, StreamId stream);

// In copies.cpp.
Copy make_copy(Session& session, const BoxPlace& to, const BoxPlace& from, const Box& box,
               cudaMemcpyKind kind);
Copy make_copy(Session& session, void* to, const void* from, std::size_t size, cudaMemcpyKind kind);
Copy make_copy(Session& session, const cudaMemcpy3DParms* parameters);
Fill make_fill(Session& session, const BoxPlace& to, const Box& box, std::uint32_t value,
               std::uint32_t value_bytes = 1);
bool is_in_device_memory(Session& session, const BoxPlace& place);
void perform_copy(Session& session, const Copy& copy, StreamId stream);
void perform_fill(Session& session, const Fill& fill, StreamId stream);
/// For those that lie in the device's memory alone.
void send_copy(Session& session, const Copy& copy, StreamId stream);
void send_fill(Session& session, const Fill& fill, StreamId stream);

// In kernels.cpp.
struct LaunchRequest {
    const void* function = nullptr;
    dim3 grid;
    dim3 block;
    void** arguments = nullptr;
    std::size_t shared_bytes = 0;
    std::optional<LaunchOptions> options;
};
/// Refuses what the driver would, so that the error comes at the launch although the launch is batched.
KernelLaunch make_launch(Session& session, const LaunchRequest& request);
const Member& kernel_named(const void* function, Status otherwise = cudaErrorInvalidResourceHandle);
const KernelFacts& facts_of(Session& session, const Member& kernel);
int occupancy_of(Session& session, const Member& kernel, int threads, std::size_t dynamic_shared_bytes);
/// Where the program finds it: a __managed__ variable is in the host's memory.
Variable variable_at(Session& session, const void* symbol);
/// Gives the module's __managed__ variables their first values, and keeps them up to date from now on.
void adopt_managed_variables(Session& session, Module& module);

} // namespace warproom::gpu
