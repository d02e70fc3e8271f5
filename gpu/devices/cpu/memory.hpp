#pragma once

#include "gpu/devices/device_types.hpp"

#include <cstddef>
#include <map>
#include <mutex>

namespace warproom::gpu::cpu {

/// A range of addresses in which every access faults, except in the parts that have been opened.
class Reservation {
public:
    /// Both throw Failure.
    static Reservation at(Address start, std::uint64_t size);
    static Reservation aligned(std::uint64_t size, std::uint64_t alignment);

    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation();

    char* start() const { return start_; }
    /// The memory reads as zeros, and costs nothing until it is touched.
    [[nodiscard]] bool open(std::uint64_t offset, std::uint64_t size);
    void close(std::uint64_t offset, std::uint64_t size);

private:
    Reservation(char* start, std::uint64_t size) : start_(start), size_(size) {}

    char* start_;
    std::uint64_t size_;
};

/// The pages behind cudaMalloc.
class DeviceHeap {
public:
    explicit DeviceHeap(std::uint64_t capacity);

    MemoryInfo info() const { return {capacity_ - used_, capacity_}; }
    bool holds(Address address, std::uint64_t size) const;

    Status map(Address address, std::uint64_t size);
    Status unmap(Address address);
    void clear();

private:
    Reservation addresses_;
    std::uint64_t capacity_;
    std::uint64_t used_ = 0;
    std::map<Address, std::uint64_t> mappings_;
};

/// The memory behind malloc in a kernel. Its records lie elsewhere, where a kernel cannot overwrite them.
class KernelHeap {
public:
    /// CUDA's default for cudaLimitMallocHeapSize.
    static constexpr std::uint64_t usual_size = 8 << 20;
    static constexpr std::uint64_t largest_size = std::uint64_t{64} << 30;

    KernelHeap();

    /// Null when there is no room.
    void* allocate(std::uint64_t size);
    /// False if `memory` is not a live allocation.
    bool release(void* memory);
    /// Frees everything, and gives the heap this size.
    void clear(std::uint64_t size = usual_size);

    std::uint64_t size() const { return size_; }
    bool is_in_use();

private:
    Reservation addresses_;
    std::uint64_t size_ = 0;
    std::mutex mutex_;
    std::map<char*, std::uint64_t> free_;
    std::map<char*, std::uint64_t> taken_;
};

} // namespace warproom::gpu::cpu
