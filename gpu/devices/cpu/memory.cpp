#include "gpu/devices/cpu/memory.hpp"

#include "core/failure/failure.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace warproom::gpu::cpu {
namespace {

constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

constexpr std::uint64_t kernel_heap_guard = 1 << 30;
constexpr std::uint64_t kernel_heap_alignment = 16;

char* reserve(Address start, std::uint64_t size, int flags) {
    void* memory = mmap(reinterpret_cast<void*>(start), size, PROT_NONE, anonymous | flags, -1, 0);
    if (memory == MAP_FAILED) {
        throw system_failure(Cause::internal,
                             "The CPU device cannot reserve its addresses. It must be the only "
                             "device in its process, with no limit on virtual memory");
    }
    return static_cast<char*>(memory);
}

} // namespace

Reservation Reservation::at(Address start, std::uint64_t size) {
    return {reserve(start, size, MAP_FIXED_NOREPLACE), size};
}

Reservation Reservation::aligned(std::uint64_t size, std::uint64_t alignment) {
    char* const ample = reserve(0, size + alignment, 0);
    const std::uint64_t before = -reinterpret_cast<Address>(ample) % alignment;
    if (before != 0) {
        munmap(ample, before);
    }
    munmap(ample + before + size, alignment - before);
    return {ample + before, size};
}

Reservation::~Reservation() {
    munmap(start_, size_);
}

bool Reservation::open(std::uint64_t offset, std::uint64_t size) {
    return mprotect(start_ + offset, size, PROT_READ | PROT_WRITE) == 0;
}

void Reservation::close(std::uint64_t offset, std::uint64_t size) {
    madvise(start_ + offset, size, MADV_DONTNEED);
    mprotect(start_ + offset, size, PROT_NONE);
}

DeviceHeap::DeviceHeap(std::uint64_t capacity)
    : addresses_(Reservation::at(heap_start, heap_size)), capacity_(capacity) {
    madvise(addresses_.start(), heap_size, MADV_HUGEPAGE);
}

bool DeviceHeap::holds(Address address, std::uint64_t size) const {
    auto mapping = mappings_.upper_bound(address);
    if (mapping == mappings_.begin() || size > heap_size) {
        return false;
    }
    --mapping;
    // A range may span mappings that touch.
    Address end = mapping->first;
    for (; mapping != mappings_.end() && mapping->first == end; ++mapping) {
        end += mapping->second;
        if (address < end && size <= end - address) {
            return true;
        }
    }
    return false;
}

Status DeviceHeap::map(Address address, std::uint64_t size) {
    const std::uint64_t offset = address - heap_start;
    if (size == 0 || size % heap_page != 0 || offset % heap_page != 0 || offset >= heap_size) {
        return cudaErrorInvalidValue;
    }
    if (size > capacity_ - used_) {
        return cudaErrorMemoryAllocation;
    }
    const auto next = mappings_.lower_bound(address);
    if (size > heap_size - offset || holds(address, 1) ||
        (next != mappings_.end() && next->first < address + size)) {
        return cudaErrorInvalidValue;
    }
    if (!addresses_.open(offset, size)) {
        return cudaErrorMemoryAllocation;
    }
    mappings_.emplace(address, size);
    used_ += size;
    return cudaSuccess;
}

Status DeviceHeap::unmap(Address address) {
    const auto mapping = mappings_.find(address);
    if (mapping == mappings_.end()) {
        return cudaErrorInvalidValue;
    }
    addresses_.close(address - heap_start, mapping->second);
    used_ -= mapping->second;
    mappings_.erase(mapping);
    return cudaSuccess;
}

void DeviceHeap::clear() {
    while (!mappings_.empty()) {
        unmap(mappings_.begin()->first);
    }
}

KernelHeap::KernelHeap() : addresses_(Reservation::aligned(largest_size + 2 * kernel_heap_guard, heap_page)) {
    clear();
}

void* KernelHeap::allocate(std::uint64_t size) {
    if (size == 0 || size > size_) {
        return nullptr;
    }
    size += -size % kernel_heap_alignment;
    const std::lock_guard lock(mutex_);
    const auto gap = std::ranges::find_if(free_, [&](const auto& each) { return each.second >= size; });
    if (gap == free_.end()) {
        return nullptr;
    }
    const auto [memory, room] = *gap;
    free_.erase(gap);
    if (room > size) {
        free_.emplace(memory + size, room - size);
    }
    taken_.emplace(memory, size);
    return memory;
}

bool KernelHeap::release(void* memory) {
    const std::lock_guard lock(mutex_);
    auto allocation = taken_.extract(static_cast<char*>(memory));
    if (allocation.empty()) {
        return false;
    }
    const auto join_next = [this](auto gap) {
        const auto next = std::next(gap);
        if (next != free_.end() && gap->first + gap->second == next->first) {
            gap->second += next->second;
            free_.erase(next);
        }
    };
    const auto gap = free_.insert(std::move(allocation)).position;
    join_next(gap);
    if (gap != free_.begin()) {
        join_next(std::prev(gap));
    }
    return true;
}

void KernelHeap::clear(std::uint64_t size) {
    const std::lock_guard lock(mutex_);
    taken_.clear();
    free_.clear();
    addresses_.close(kernel_heap_guard, size_);
    size_ = size;
    if (addresses_.open(kernel_heap_guard, size_)) {
        free_.emplace(addresses_.start() + kernel_heap_guard, size_);
    }
}

bool KernelHeap::is_in_use() {
    const std::lock_guard lock(mutex_);
    return !taken_.empty();
}

} // namespace warproom::gpu::cpu
