// The runtime functions that allocate and free, and that tell one kind of memory from another.

#include "gpu/client/session.hpp"
#include "gpu/client/streams.hpp"
#include "gpu/client/versions.hpp"

namespace warproom::gpu {
namespace {

using Kind = HostMemory::Kind;

/// The frame of a function that allocates.
template <class Allocate>
cudaError_t allocate(void** pointer, std::size_t size, const Allocate& make) {
    return Session::call([&](Session& session) {
        require(pointer != nullptr);
        *pointer = nullptr;
        session.context().graphs.refuse_unsafe_call();
        if (size != 0) {
            *pointer = make(session);
        }
    });
}

const HostMemory::Block* block_at(Session& session, const void* pointer, Kind kind) {
    const HostMemory::Block* block = session.context().host_memory.containing(address_of(pointer));
    return block != nullptr && block->kind == kind && block->extent.address == address_of(pointer) ? block
                                                                                                   : nullptr;
}

/// Registered memory has an ordinary address, so each device must be asked.
int device_that_knows(const void* pointer) {
    int found = Devices::of_pointer(pointer);
    const bool must_ask = Devices::are_several() && !Devices::owner_of(address_of(pointer));
    for (int device = 0; must_ask && device < Devices::count(); ++device) {
        Session::call_on(
            device,
            [&](Session& session) {
                found =
                    session.context().host_memory.containing(address_of(pointer)) != nullptr ? device : found;
            },
            Session::Needs::nothing);
    }
    return found;
}

void refuse_anothers(const void* pointer) {
    if (Devices::is_anothers(address_of(pointer))) {
        throw CallError{
            Session::unsupported("Managed or mapped memory on a device that did not allocate it")};
    }
}

void release_host_memory(Session& session, void* pointer, Kind kind) {
    require(block_at(session, pointer, kind) != nullptr);
    session.context().graphs.refuse_unsafe_call();
    session.settle();
    session.context().host_memory.release(session, address_of(pointer), kind);
}

const HostMemory::Block& pinned_block(Session& session, const void* pointer) {
    const HostMemory::Block* block = session.context().host_memory.containing(address_of(pointer));
    require(block != nullptr && (block->kind == Kind::pinned || block->kind == Kind::registered));
    return *block;
}

void require_managed(Session& session, const void* pointer, std::size_t size) {
    refuse_anothers(pointer);
    const HostMemory::Block* block = session.context().host_memory.containing(address_of(pointer));
    require(block != nullptr && (block->kind == Kind::managed || block->kind == Kind::variable) &&
            size != 0 && size <= block->extent.size - (address_of(pointer) - block->extent.address));
}

void require_location(const cudaMemLocation& location) {
    require(location.type != cudaMemLocationTypeInvalid);
    require(location.type != cudaMemLocationTypeDevice ||
                (location.id >= 0 && location.id < Devices::count()),
            cudaErrorInvalidDevice);
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;

extern "C" {

cudaError_t cudaMalloc(void** pointer, std::size_t size) {
    return allocate(pointer, size, [&](Session& session) {
        return pointer_to(session.context().memory.allocate(session, size));
    });
}

cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height) {
    constexpr std::size_t alignment = 512;
    if (pitch == nullptr) {
        return Session::note_error(cudaErrorInvalidValue);
    }
    *pitch = height == 0 ? 0 : (std::min(width, heap_size) + alignment - 1) / alignment * alignment;
    std::size_t size = 0;
    return cudaMalloc(pointer, __builtin_mul_overflow(*pitch, height, &size) ? SIZE_MAX : size);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
    std::size_t rows = 0;
    if (pitched == nullptr || __builtin_mul_overflow(extent.height, extent.depth, &rows)) {
        return Session::note_error(cudaErrorInvalidValue);
    }
    *pitched = {.xsize = extent.width, .ysize = extent.height};
    return cudaMallocPitch(&pitched->ptr, &pitched->pitch, extent.width, rows);
}

cudaError_t cudaFree(void* pointer) {
    return Session::call_on(Devices::of_pointer(pointer), [&](Session& session) {
        Context& context = session.context();
        if (block_at(session, pointer, Kind::managed) != nullptr) {
            release_host_memory(session, pointer, Kind::managed);
        } else if (pointer != nullptr) {
            require(context.memory.is_block(address_of(pointer)));
            context.graphs.refuse_unsafe_call();
            session.settle();
            context.memory.release(session, address_of(pointer));
        }
    });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    return Session::call([&](Session& session) {
        if (!session.has_work()) {
            session.context().memory.trim(session);
        }
        MemoryInfo memory;
        session.send(calls::memory_info, &memory);
        if (free != nullptr) {
            *free = memory.free;
        }
        if (total != nullptr) {
            *total = memory.total;
        }
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return Session::call_on(device_that_knows(pointer), [&](Session& session) {
        require(attributes != nullptr);
        Context& context = session.context();
        void* const same = const_cast<void*>(pointer);
        const HostMemory::Block* block = context.host_memory.containing(address_of(pointer));
        if (block != nullptr) {
            const bool is_managed = block->kind == Kind::managed || block->kind == Kind::variable;
            *attributes = {is_managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost, Devices::current(), same,
                           same};
        } else if (is_in_device_memory(session, {address_of(pointer)})) {
            *attributes = {cudaMemoryTypeDevice, Devices::current(), same, nullptr};
        } else {
            *attributes = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
        }
    });
}

// Managed memory.

cudaError_t cudaMallocManaged(void** pointer, std::size_t size, unsigned flags) {
    return allocate(pointer, size, [&](Session& session) {
        require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
        session.context().memory.make_room(session);
        return session.context().host_memory.allocate(session, Kind::managed, size, flags);
    });
}

cudaError_t LATEST(cudaMemPrefetchAsync, _v2)(const void* pointer, std::size_t size, cudaMemLocation location,
                                              unsigned flags, cudaStream_t stream) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        require(flags == 0);
        require_managed(session, pointer, size);
        require_location(location);
        const StreamId id = stream_to_use(session, stream);
        if (location.type == cudaMemLocationTypeDevice &&
            session.context().graphs.capture_of(id) == nullptr) {
            session.context().host_memory.publish(session);
        }
    });
}

cudaError_t LATEST(cudaMemAdvise, _v2)(const void* pointer, std::size_t size, cudaMemoryAdvise advice,
                                       cudaMemLocation location) {
    return Session::call_on(Devices::of_pointer(pointer), [&](Session& session) {
        require(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
        require_managed(session, pointer, size);
        if (advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy) {
            require_location(location);
        }
    });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, std::size_t size, unsigned flags) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        const StreamId id = stream_to_use(session, stream);
        require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                (flags == cudaMemAttachSingle && id != StreamId{}));
        require_managed(session, pointer, std::max<std::size_t>(size, 1));
    });
}

// Pinned and registered memory.

cudaError_t cudaHostAlloc(void** pointer, std::size_t size, unsigned flags) {
    if ((flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)) != 0) {
        return Session::note_error(cudaErrorInvalidValue);
    }
    return allocate(pointer, size, [&](Session& session) {
        return session.context().host_memory.allocate(session, Kind::pinned, size, flags);
    });
}

cudaError_t cudaMallocHost(void** pointer, std::size_t size) {
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void* pointer) {
    const OnDevice scope(Devices::of_pointer(pointer));
    Session::await_other_devices_downloads();
    return Session::call([&](Session& session) {
        if (pointer != nullptr) {
            release_host_memory(session, pointer, Kind::pinned);
        }
    });
}

cudaError_t cudaHostRegister(void* pointer, std::size_t size, unsigned flags) {
    return Session::call([&](Session& session) {
        require(pointer != nullptr && size != 0 && size <= heap_size &&
                (flags & ~(cudaHostRegisterPortable | cudaHostRegisterMapped)) == 0);
        session.context().host_memory.add_registered({address_of(pointer), size}, flags);
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return Session::call_on(device_that_knows(pointer), [&](Session& session) {
        require(pointer != nullptr);
        require(session.context().host_memory.containing(address_of(pointer)) != nullptr,
                cudaErrorHostMemoryNotRegistered);
        release_host_memory(session, pointer, Kind::registered);
    });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* pointer, unsigned flags) {
    return Session::call([&](Session& session) {
        require(on_device != nullptr && flags == 0);
        refuse_anothers(pointer);
        pinned_block(session, pointer);
        *on_device = pointer_to(session.context().host_memory.device_address(session, address_of(pointer)));
    });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
    return Session::call_on(device_that_knows(pointer), [&](Session& session) {
        require(flags != nullptr);
        *flags = pinned_block(session, pointer).flags | cudaHostAllocMapped;
    });
}

} // extern "C"
