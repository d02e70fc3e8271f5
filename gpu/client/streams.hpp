#pragma once

// Streams as the program sees them: the default ones, and the host functions that they wait for.

#include "gpu/client/operations.hpp"

namespace warproom::gpu {

/// While one lives, the null stream of this thread is its per-thread stream.
class PerThreadDefault {
public:
    PerThreadDefault();
    PerThreadDefault(const PerThreadDefault&) = delete;
    PerThreadDefault& operator=(const PerThreadDefault&) = delete;
    ~PerThreadDefault();
};

cudaStream_t create_stream(Session& session, unsigned flags);
StreamId stream_named(Session& session, cudaStream_t stream);
/// Also refuses the legacy stream while a stream that it would wait for is being captured.
StreamId stream_to_use(Session& session, cudaStream_t stream);

HostCall make_host_call(cudaHostFn_t function, void* data);
/// The function runs on a thread of the library's, once the stream's work has ended. Until it has, the
/// stream is given no more: whoever has some must first call `await_host_calls`.
void add_host_call(Session& session, StreamId stream, const HostCall& call);
/// Whether a host function stands before the stream's next work, or with no stream, any at all.
bool has_host_calls(Session& session, std::optional<StreamId> stream);
void await_host_calls(Session& session, std::optional<StreamId> stream);

} // namespace warproom::gpu
