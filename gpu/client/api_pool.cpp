// The runtime functions for stream-ordered allocation and its pools.

#include "gpu/client/session.hpp"
#include "gpu/client/streams.hpp"

#include <cuda_runtime_api.h>

namespace warproom::gpu {
namespace {

bool is_switch(cudaMemPoolAttr attribute) {
    return attribute < cudaMemPoolAttrReleaseThreshold;
}

cudaError_t give_pool(cudaMemPool_t* pool, int device, cudaMemPool_t Context::* which) {
    return Session::call_on(device, [&](Session& session) {
        require(pool != nullptr);
        *pool = session.context().*which;
    });
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;

extern "C" {

// What is allocated during a capture lasts until the device is reset, as every
// launch of the graph must find it at the same address.
cudaError_t cudaMallocAsync(void** pointer, std::size_t size, cudaStream_t stream) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        require(pointer != nullptr);
        *pointer = nullptr;
        Context& context = session.context();
        const StreamId id = stream_to_use(session, stream);
        if (size != 0 && context.graphs.capture_of(id) != nullptr) {
            *pointer = pointer_to(context.memory.allocate(session, size));
            submit(session, stream, NoWork{cudaGraphNodeTypeMemAlloc});
        } else if (size != 0) {
            *pointer = pointer_to(context.memory.allocate_in_order(session, size, id));
        }
    });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
    const Status status = Session::call_on(Devices::of_handle(pool),
                                           [&](Session& session) { session.context().pools.at(pool); });
    return status != cudaSuccess ? status : cudaMallocAsync(pointer, size, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        Context& context = session.context();
        const StreamId id = stream_to_use(session, stream);
        if (pointer != nullptr && context.graphs.capture_of(id) != nullptr) {
            require(context.memory.is_block(address_of(pointer)));
            submit(session, stream, NoWork{cudaGraphNodeTypeMemFree});
        } else if (pointer != nullptr) {
            context.memory.release_in_order(session, address_of(pointer), id);
        }
    });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return give_pool(pool, device, &Context::default_pool);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
    return give_pool(pool, device, &Context::current_pool);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return Session::call_on(device, [&](Session& session) {
        session.context().pools.at(pool);
        session.context().current_pool = pool;
    });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    const bool is_on_device = properties != nullptr && properties->location.type == cudaMemLocationTypeDevice;
    return Session::call_on(
        is_on_device ? properties->location.id : Devices::current(), [&](Session& session) {
            require(pool != nullptr && properties != nullptr);
            require(properties->location.type != cudaMemLocationTypeInvalid);
            if (properties->handleTypes != cudaMemHandleTypeNone ||
                properties->location.type != cudaMemLocationTypeDevice) {
                throw CallError{Session::unsupported("A memory pool on the host, or for other processes,")};
            }
            *pool = session.context().pools.make();
        });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return Session::call_on(Devices::of_handle(pool), [&](Session& session) {
        Context& context = session.context();
        require(pool != context.default_pool);
        context.pools.end(context.pools.id_of(pool));
        context.current_pool = context.current_pool == pool ? context.default_pool : context.current_pool;
    });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t kept_bytes) {
    return Session::call_on(Devices::of_handle(pool), [&](Session& session) {
        session.context().pools.at(pool);
        DeviceMemory& memory = session.context().memory;
        if (memory.pool_use().used + memory.pool_use().waiting > kept_bytes) {
            memory.trim(session);
        }
    });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return Session::call_on(Devices::of_handle(pool), [&](Session& session) {
        auto& settings = session.context().pools.at(pool);
        DeviceMemory::PoolUse& use = session.context().memory.pool_use();
        require(value != nullptr && attribute >= cudaMemPoolReuseFollowEventDependencies);
        const std::uint64_t number =
            is_switch(attribute) ? *static_cast<unsigned*>(value) : *static_cast<std::uint64_t*>(value);
        if (attribute <= cudaMemPoolAttrReleaseThreshold) {
            settings[attribute] = number;
            return;
        }
        require(number == 0 &&
                (attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh));
        (attribute == cudaMemPoolAttrUsedMemHigh ? use.most_used : use.most_reserved) = 0;
    });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return Session::call_on(Devices::of_handle(pool), [&](Session& session) {
        auto& settings = session.context().pools.at(pool);
        const DeviceMemory::PoolUse& use = session.context().memory.pool_use();
        require(value != nullptr && attribute >= cudaMemPoolReuseFollowEventDependencies &&
                attribute <= cudaMemPoolAttrUsedMemHigh);
        if (is_switch(attribute)) {
            *static_cast<int*>(value) = static_cast<int>(settings.try_emplace(attribute, 1).first->second);
            return;
        }
        const std::uint64_t figures[] = {settings[cudaMemPoolAttrReleaseThreshold], use.used + use.waiting,
                                         use.most_reserved, use.used, use.most_used};
        *static_cast<std::uint64_t*>(value) = figures[attribute - cudaMemPoolAttrReleaseThreshold];
    });
}

} // extern "C"
