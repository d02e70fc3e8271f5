#pragma once

#include "gpu/workloads/compute/messages.hpp"

#include <sys/mman.h>

namespace warproom::compute {

/// One side's view of the memory through which transfers pass. Pages are taken only as they are used.
class Window {
public:
    static constexpr std::size_t bytes = window_places * place_bytes;

    explicit Window(int descriptor)
        : start_(::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)) {
        if (start_ == MAP_FAILED) {
            throw system_failure(Cause::internal, "Could not map memory for transfers");
        }
    }
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window() { ::munmap(start_, bytes); }

    std::span<std::byte> place(std::size_t number, std::size_t size) const {
        return {static_cast<std::byte*>(start_) + number * place_bytes, size};
    }

private:
    void* start_;
};

} // namespace warproom::compute
