#pragma once

#include "gpu/client/devices.hpp"

#include <map>

namespace warproom::gpu {

/// Thrown inside the library to make the current runtime call return `status`.
struct CallError {
    Status status = cudaErrorUnknown;
};

inline void require(bool condition, Status otherwise = cudaErrorInvalidValue) {
    if (!condition) {
        throw CallError{otherwise};
    }
}

inline void require(Status status) {
    require(status == cudaSuccess, status);
}

inline Address address_of(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

inline std::byte* pointer_to(Address address) {
    return reinterpret_cast<std::byte*>(address);
}

/// The live streams, events or the like. A handle is a number dressed as a pointer, and is never used twice:
/// the numbers go on when the device is reset. The session's lock guards them. Its bits also tell its device.
template <class Handle, class Id, class State, std::uintptr_t Base,
          Status Refusal = cudaErrorInvalidResourceHandle>
class Objects {
public:
    Handle make(State state = {}) {
        const Id id{++count};
        live_.emplace(id, std::move(state));
        return handle_of(id);
    }
    static Handle handle_of(Id id) {
        return reinterpret_cast<Handle>(Base + Devices::handle_mark() +
                                        static_cast<std::uintptr_t>(id) * spacing);
    }
    Id id_of(const void* handle) const {
        const std::uintptr_t offset =
            reinterpret_cast<std::uintptr_t>(handle) - Base - Devices::handle_mark();
        const Id id{static_cast<std::uint32_t>(offset / spacing)};
        require(offset == static_cast<std::uintptr_t>(id) * spacing && live_.contains(id), Refusal);
        return id;
    }
    State& at(Id id) {
        const auto found = live_.find(id);
        require(found != live_.end(), Refusal);
        return found->second;
    }
    State& at(const void* handle) { return at(id_of(handle)); }
    void end(Id id) { live_.erase(id); }
    bool empty() const { return live_.empty(); }

private:
    static constexpr std::uintptr_t spacing = 16;
    static inline std::atomic<std::uint32_t> count = 0;

    std::map<Id, State> live_;
};

} // namespace warproom::gpu
