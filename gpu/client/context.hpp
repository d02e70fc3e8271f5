#pragma once

#include "gpu/client/device_memory.hpp"
#include "gpu/client/graph.hpp"

#include <texture_types.h>

#include <list>
#include <set>
#include <unordered_map>

namespace warproom::gpu {

struct StreamState {
    unsigned flags = 0;
    std::uint64_t work_count = 0;
    std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> hints;
};

struct EventState {
    CapturePoint captured_at;
};

struct ArrayState {
    ArrayShape shape;
    cudaChannelFormatDesc channels{};
};

struct PendingCall {
    StreamId stream{};
    HostCall call;
};

struct KnownKernel {
    KernelFacts facts;
    std::map<std::size_t, Occupancies> occupancies; ///< by dynamic shared bytes
};

enum class MemoryPoolId : std::uint32_t {};

/// What the program has made on its device, as far as the client must know it to answer calls by itself.
struct Context {
    DeviceMemory memory;
    HostMemory host_memory;
    Extents variable_extents;

    Objects<cudaStream_t, StreamId, StreamState, 0x3000'0000'0000> streams;
    StreamState legacy_stream;
    std::map<std::thread::id, cudaStream_t> per_thread_streams;
    std::set<StreamId> own_streams; ///< those that the library has made for itself
    std::list<PendingCall> host_calls;
    Objects<cudaEvent_t, EventId, EventState, 0x3100'0000'0000> events;
    Graphs graphs;

    Objects<cudaArray_t, ArrayId, ArrayState, 0x3200'0000'0000> arrays;
    std::map<std::uint64_t, std::pair<cudaResourceDesc, cudaTextureDesc>> textures;
    std::map<std::uint64_t, cudaResourceDesc> surfaces;

    /// By Member::index.
    std::unordered_map<std::uint32_t, KnownKernel> kernels;
    std::unordered_map<std::uint32_t, Variable> variables;
    std::set<ModuleId> adopted_modules;

    // Settings that change nothing on the device, and are only given back.
    unsigned device_flags = 0;
    cudaFuncCache cache_preference = cudaFuncCachePreferNone;
    std::map<cudaLimit, std::size_t> hinted_limits;
    Objects<cudaMemPool_t, MemoryPoolId, std::map<cudaMemPoolAttr, std::uint64_t>, 0x3600'0000'0000,
            cudaErrorInvalidValue>
        pools;
    cudaMemPool_t default_pool = pools.make();
    cudaMemPool_t current_pool = default_pool;

    StreamState& state_of(StreamId stream) {
        return stream == StreamId{} ? legacy_stream : streams.at(stream);
    }
};

} // namespace warproom::gpu
