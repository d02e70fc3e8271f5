// The runtime functions that allocate, copy and fill.

#include "gpu/client/checked_run.hpp"
#include "gpu/client/pinned_memory.hpp"
#include "gpu/client/session.hpp"

#include <cuda_runtime_api.h>

namespace warproom::gpu {
namespace {

Address address_of(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

enum class Place { device, pinned, pageable };

/// Where a range lies. One that begins in a known block must end in it.
Place locate(const Context& context, const void* pointer, std::size_t size) {
    const Address address = address_of(pointer);
    const bool is_in_heap = address - heap_start < heap_size;
    if (is_in_heap || context.variable_extents.containing(address)) {
        require((is_in_heap ? context.heap.blocks() : context.variable_extents).covers(address, size),
                cudaErrorInvalidValue);
        return Place::device;
    }
    if (context.pinned.containing(address)) {
        require(context.pinned.covers(address, size), cudaErrorInvalidValue);
        return Place::pinned;
    }
    require(pointer != nullptr, cudaErrorInvalidValue);
    return Place::pageable;
}

struct Copy {
    void* to;
    const void* from;
    std::size_t size;
    cudaMemcpyKind kind;
    /// Empty for the functions without "Async".
    std::optional<cudaStream_t> stream;
};

void copy(Session& session, const Copy& copy) {
    require(copy.kind >= cudaMemcpyHostToHost && copy.kind <= cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    if (copy.size == 0) {
        return;
    }
    const StreamId stream = session.id_of(copy.stream.value_or(nullptr));
    const Place to = locate(session.context(), copy.to, copy.size);
    const Place from = locate(session.context(), copy.from, copy.size);
    // As with unified addressing, the pointers decide the direction; the kind can only be contradicted.
    const bool says_to_device = copy.kind == cudaMemcpyHostToDevice || copy.kind == cudaMemcpyDeviceToDevice;
    const bool says_from_device =
        copy.kind == cudaMemcpyDeviceToHost || copy.kind == cudaMemcpyDeviceToDevice;
    require(!(says_to_device && to == Place::pageable) && !(says_from_device && from == Place::pageable),
            cudaErrorInvalidValue);

    const std::span target(static_cast<std::byte*>(copy.to), copy.size);
    const ByteView source(static_cast<const std::byte*>(copy.from), copy.size);
    if (to == Place::device && from == Place::device) {
        session.send(calls::copy, address_of(copy.to), address_of(copy.from), copy.size, stream);
    } else if (to == Place::device) {
        session.upload(address_of(copy.to), source, stream, !copy.stream);
    } else if (from == Place::device) {
        session.download(target, address_of(copy.from), stream, !copy.stream || to == Place::pageable);
    } else {
        session.await_downloads_into(source);
        session.await_downloads_into(target);
        std::memmove(copy.to, copy.from, copy.size);
    }
}

const Variable& variable_at(Session& session, const void* symbol) {
    const Member* member = ProgramCode::instance().find_variable(symbol);
    require(member != nullptr, cudaErrorInvalidSymbol);
    Context& context = session.context();
    if (!context.variables.contains(member->index)) {
        Variable variable;
        session.send(calls::find_variable, &variable, session.symbol_of(*member));
        context.variables[member->index] = variable;
        context.variable_extents.add({variable.address, variable.size});
    }
    return context.variables.at(member->index);
}

/// The device address of a part of a variable, for a copy whose only sensible kind with the host is
/// `host_kind`.
void* part_of(Session& session, const void* symbol, std::size_t offset, const Copy& copy,
              cudaMemcpyKind host_kind) {
    const Variable& variable = variable_at(session, symbol);
    require(copy.size == 0 || (offset <= variable.size && copy.size <= variable.size - offset),
            cudaErrorInvalidValue);
    require(copy.kind == host_kind || copy.kind == cudaMemcpyDeviceToDevice || copy.kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    return reinterpret_cast<void*>(variable.address + offset);
}

cudaError_t copy_to_symbol(const void* symbol, std::size_t offset, Copy request) {
    return Session::call([&](Session& session) {
        request.to = part_of(session, symbol, offset, request, cudaMemcpyHostToDevice);
        copy(session, request);
    });
}

cudaError_t copy_from_symbol(const void* symbol, std::size_t offset, Copy request) {
    return Session::call([&](Session& session) {
        request.from = part_of(session, symbol, offset, request, cudaMemcpyDeviceToHost);
        copy(session, request);
    });
}

void* allocate(Session& session, std::size_t size) {
    Heap& heap = session.context().heap;
    const bool is_checked = CheckedRun::current() != nullptr;
    if (is_checked) {
        heap.spread_out();
    }
    const std::optional<Heap::Block> block = heap.allocate(size);
    require(block.has_value(), cudaErrorMemoryAllocation);
    try {
        if (block->pages_to_map) {
            session.map(*block->pages_to_map);
        }
    } catch (const CallError&) {
        heap.release(block->address);
        throw;
    }
    if (is_checked) {
        session.send(calls::note_allocation, block->address, size, CheckedRun::call_line());
    }
    return reinterpret_cast<void*>(block->address);
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;

extern "C" {

cudaError_t cudaMalloc(void** pointer, std::size_t size) {
    return Session::call([&](Session& session) {
        require(pointer != nullptr, cudaErrorInvalidValue);
        *pointer = nullptr;
        if (size != 0) {
            *pointer = allocate(session, size);
        }
    });
}

cudaError_t cudaFree(void* pointer) {
    return Session::call([&](Session& session) {
        if (pointer == nullptr) {
            return;
        }
        const std::optional<Heap::Release> release = session.context().heap.release(address_of(pointer));
        require(release.has_value(), cudaErrorInvalidValue);
        session.settle();
        if (CheckedRun::current() != nullptr) {
            session.send(calls::note_release, address_of(pointer), CheckedRun::call_line());
        }
        if (release->pages_to_unmap) {
            session.send(calls::unmap, *release->pages_to_unmap);
        }
    });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    return Session::call([&](Session& session) {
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

cudaError_t cudaHostAlloc(void** pointer, std::size_t size, unsigned flags) {
    return Session::call([&](Session& session) {
        constexpr unsigned known_flags =
            cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
        require(pointer != nullptr && (flags & ~known_flags) == 0, cudaErrorInvalidValue);
        *pointer = nullptr;
        if ((flags & cudaHostAllocMapped) != 0) {
            throw CallError{Session::unsupported("cudaHostAlloc with cudaHostAllocMapped")};
        }
        if (size != 0) {
            *pointer = allocate_pinned(size);
            require(*pointer != nullptr, cudaErrorMemoryAllocation);
            session.context().pinned.add({address_of(*pointer), size});
        }
    });
}

cudaError_t cudaMallocHost(void** pointer, std::size_t size) {
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void* pointer) {
    return Session::call([&](Session& session) {
        if (pointer == nullptr) {
            return;
        }
        const std::optional<std::uint64_t> size = session.context().pinned.remove(address_of(pointer));
        require(size.has_value(), cudaErrorInvalidValue);
        session.settle();
        free_pinned({address_of(pointer), *size});
    });
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
    return Session::call([&](Session& session) { copy(session, {to, from, size, kind}); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return Session::call([&](Session& session) { copy(session, {to, from, size, kind, stream}); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t size, std::size_t offset,
                               cudaMemcpyKind kind) {
    return copy_to_symbol(symbol, offset, {nullptr, from, size, kind});
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t size,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_to_symbol(symbol, offset, {nullptr, from, size, kind, stream});
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t size, std::size_t offset,
                                 cudaMemcpyKind kind) {
    return copy_from_symbol(symbol, offset, {to, nullptr, size, kind});
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t size, std::size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_from_symbol(symbol, offset, {to, nullptr, size, kind, stream});
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return Session::call([&](Session& session) {
        require(pointer != nullptr, cudaErrorInvalidValue);
        *pointer = reinterpret_cast<void*>(variable_at(session, symbol).address);
    });
}

cudaError_t cudaGetSymbolSize(std::size_t* size, const void* symbol) {
    return Session::call([&](Session& session) {
        require(size != nullptr, cudaErrorInvalidValue);
        *size = variable_at(session, symbol).size;
    });
}

cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t size, cudaStream_t stream) {
    return Session::call([&](Session& session) {
        if (size == 0) {
            return;
        }
        const StreamId id = session.id_of(stream);
        const Place place = locate(session.context(), pointer, size);
        require(place != Place::pageable, cudaErrorInvalidValue);
        if (place == Place::device) {
            session.send(calls::fill, address_of(pointer), static_cast<std::uint8_t>(value), size, id);
        } else {
            session.await_downloads_into({static_cast<const std::byte*>(pointer), size});
            std::memset(pointer, value, size);
        }
    });
}

cudaError_t cudaMemset(void* pointer, int value, std::size_t size) {
    return cudaMemsetAsync(pointer, value, size, nullptr);
}

} // extern "C"
