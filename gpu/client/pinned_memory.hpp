#pragma once

#include "gpu/client/heap.hpp"

#include <sys/mman.h>

namespace warproom::gpu {

// The GPU is elsewhere, so nothing needs pinning: this is ordinary memory, resident from the start as pinned
// memory is, which copies treat as a local GPU treats pinned memory.

/// Null when the PC has too little.
inline void* allocate_pinned(std::size_t size) {
    void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        return nullptr;
    }
    ::madvise(memory, size, MADV_HUGEPAGE);
    ::madvise(memory, size, MADV_POPULATE_WRITE);
    return memory;
}

inline void free_pinned(Extent extent) {
    ::munmap(reinterpret_cast<void*>(extent.address), extent.size);
}

} // namespace warproom::gpu
