#include "server/worker/memory_share.hpp"

#include "core/lab/pool_rules.hpp"

#include <utility>

namespace warproom::gpu {

MemoryShare::MemoryShare(Device& device, std::uint64_t device_bytes, std::uint64_t share_bytes)
    : device_(device), share_(std::min(share_bytes, device_bytes)),
      is_whole_device_(share_bytes >= device_bytes) {}

Status MemoryShare::memory_info(MemoryInfo& info) {
    const Status status = device_.memory_info(info);
    reading_ = {std::chrono::steady_clock::now(), held_, status == cudaSuccess ? info.free : 0};
    info = {std::min(info.free, left() / heap_page * heap_page), share_};
    return status;
}

std::uint64_t MemoryShare::promised_bytes() {
    constexpr std::uint64_t largest_promise = std::uint64_t{64} << 20;
    constexpr std::uint64_t free_bytes_per_promised_byte = 32;
    // Asking the driver takes several round trips' time, so a burst of allocations shares one reading.
    constexpr std::chrono::milliseconds freshness{50};
    if (MemoryInfo unused; !reading_ || (held_ != reading_->held &&
                                         std::chrono::steady_clock::now() - reading_->time > freshness)) {
        memory_info(unused);
    }
    const std::uint64_t free = std::max(reading_->free + reading_->held, held_) - held_;
    return std::min(largest_promise, std::min(free, left()) / free_bytes_per_promised_byte);
}

Status MemoryShare::take(std::uint64_t size, const char* purpose) {
    if (size <= left()) {
        held_ += size;
        return cudaSuccess;
    }
    if (!shortage_) {
        shortage_ = {Outcome::memory_limit,
                     "The program needs " + format_memory(size) + " of device memory for " + purpose +
                         ", but a run may hold " + format_memory(share_) + " and it has " +
                         format_memory(left()) + " left. Use less, or free what it no longer needs."};
    }
    return cudaErrorMemoryAllocation;
}

Status MemoryShare::map(Address address, std::uint64_t size) {
    if (const Status status = take(size, "an allocation")) {
        return status;
    }
    const Status status = device_.map(address, size);
    if (status == cudaSuccess) {
        mappings_[address] = size;
        return status;
    }
    held_ -= size;
    if (status == cudaErrorMemoryAllocation && !shortage_) {
        const std::string wanted = "The program needs " + format_memory(size) + " of device memory";
        shortage_ = is_whole_device_
                        ? Shortage{Outcome::memory_limit, wanted + ", and the device has less free."}
                        : Shortage{Outcome::lab_failure,
                                   wanted + ", which is within its share, but other programs have filled the "
                                            "device. Run it again, and tell your instructor if it goes on."};
    }
    return status;
}

Status MemoryShare::unmap(Address address) {
    const Status status = device_.unmap(address);
    if (const auto mapping = mappings_.find(address); status == cudaSuccess && mapping != mappings_.end()) {
        held_ -= mapping->second;
        mappings_.erase(mapping);
    }
    return status;
}

Status MemoryShare::load_module(const Symbol& symbol, ByteView image) {
    if (const Status status = take(symbol.variable_bytes, "its __device__ variables")) {
        return status;
    }
    const Status status = device_.load_module(symbol.module, image);
    held_ -= status == cudaSuccess ? 0 : symbol.variable_bytes;
    return status;
}

Status MemoryShare::grow_stack(std::uint64_t size) {
    if (size <= stack_) {
        return cudaSuccess;
    }
    const Status status = take(size - stack_, "a kernel's local arrays");
    stack_ = status == cudaSuccess ? size : stack_;
    return status;
}

Status MemoryShare::set_limit(std::uint32_t limit, std::uint64_t value) {
    if (value > heap_size) {
        return cudaErrorInvalidValue;
    }
    if (limit == cudaLimitStackSize) {
        const Status status = grow_stack(device_.stack_bytes(value));
        return status != cudaSuccess ? status : device_.set_limit(limit, value);
    }
    if (limit != cudaLimitPrintfFifoSize && limit != cudaLimitMallocHeapSize) {
        return cudaErrorUnsupportedLimit;
    }
    const std::uint64_t more = value - std::min(value, limits_[limit]);
    if (const Status status =
            take(more, limit == cudaLimitMallocHeapSize ? "malloc in kernels" : "printf in kernels")) {
        return status;
    }
    const Status status = device_.set_limit(limit, value);
    const std::uint64_t kept = status == cudaSuccess ? value : limits_[limit];
    give_back(std::exchange(limits_[limit], kept) + more - kept);
    return status;
}

Status MemoryShare::create_array(ArrayId array, const ArrayShape& shape) {
    // A device pads rows, and hands out whole small pages.
    constexpr std::uint64_t row_unit = 64;
    constexpr std::uint64_t small_page = 64 << 10;
    std::uint64_t size = (shape.width * shape.format.bytes() + row_unit - 1) / row_unit * row_unit;
    if (__builtin_mul_overflow(size, std::uint64_t{std::max(shape.height, 1U)} * std::max(shape.depth, 1U),
                               &size) ||
        size == 0 || size > heap_size || arrays_.contains(array)) {
        return cudaErrorInvalidValue;
    }
    size = std::max(size, small_page);
    if (const Status status = take(size, "an array")) {
        return status;
    }
    const Status status = device_.create_array(array, shape);
    if (status == cudaSuccess) {
        arrays_[array] = size;
    } else {
        give_back(size);
    }
    return status;
}

Status MemoryShare::destroy_array(ArrayId array) {
    const Status status = device_.destroy_array(array);
    if (const auto found = arrays_.find(array); status == cudaSuccess && found != arrays_.end()) {
        give_back(found->second);
        arrays_.erase(found);
    }
    return status;
}

void MemoryShare::clear() {
    arrays_.clear();
    limits_.clear();
    mappings_.clear();
    held_ = stack_;
}

} // namespace warproom::gpu
