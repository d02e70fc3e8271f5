#pragma once

#include "gpu/client/heap.hpp"

#include <unordered_map>
#include <unordered_set>

namespace warproom::gpu {

/// Thrown inside the library to make the current runtime call return `status`.
struct CallError {
    Status status = cudaErrorUnknown;
};

inline void require(bool condition, Status otherwise) {
    if (!condition) {
        throw CallError{otherwise};
    }
}

inline void require(Status status) {
    require(status == cudaSuccess, status);
}

/// The live streams or events. A handle is a number dressed as a pointer, and is never used twice.
template <class Handle, class Id, std::uintptr_t Base>
class Handles {
public:
    Handle make() {
        live_.insert(Id{++count_});
        return reinterpret_cast<Handle>(Base + std::uintptr_t{count_} * spacing);
    }
    Id id_of(Handle handle) const {
        const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(handle) - Base;
        const Id id{static_cast<std::uint32_t>(offset / spacing)};
        require(offset == static_cast<std::uintptr_t>(id) * spacing && live_.contains(id),
                cudaErrorInvalidResourceHandle);
        return id;
    }
    void end(Id id) { live_.erase(id); }
    void end_all() { live_.clear(); }

private:
    static constexpr std::uintptr_t spacing = 16;

    std::unordered_set<Id> live_;
    std::uint32_t count_ = 0;
};

/// What the program has made on its device, as far as the client must know it to answer calls by itself.
struct Context {
    Heap heap;
    Extents variable_extents;
    Extents pinned;
    Handles<cudaStream_t, StreamId, 0x3000'0000'0000> streams;
    Handles<cudaEvent_t, EventId, 0x3100'0000'0000> events;
    /// By Member::index.
    std::unordered_map<std::uint32_t, KernelFacts> kernels;
    std::unordered_map<std::uint32_t, Variable> variables;
};

} // namespace warproom::gpu
