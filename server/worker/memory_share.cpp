#include "server/worker/memory_share.hpp"

#include "core/lab/pool_rules.hpp"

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

void MemoryShare::clear() {
    mappings_.clear();
    held_ = stack_;
}

} // namespace warproom::gpu
