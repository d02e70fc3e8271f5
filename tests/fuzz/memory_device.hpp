#pragma once

#include "gpu/devices/device.hpp"

#include <algorithm>

namespace warproom::gpu {

/// A few bytes of memory from address 0, and no way to run code. Queued work seems to last for a few looks,
/// and a launch of kernel 0 faults, so that the worker's paths for a busy and a broken device are reached.
class MemoryDevice final : public Device {
public:
    explicit MemoryDevice(std::span<std::byte> staging) : staging_(staging) {}

    DeviceFacts facts() override { return {.name = "memory", .memory_bytes = memory_.size()}; }
    Status memory_info(MemoryInfo& info) override {
        info = {memory_.size(), memory_.size()};
        return fault_;
    }
    std::uint64_t work_done() const override { return 0; }
    std::string fault_detail() override { return {}; }

    Status map(Address address, std::uint64_t size) override {
        return holds(address, size) ? fault_ : cudaErrorMemoryAllocation;
    }
    Status unmap(Address) override { return synchronize(); }
    std::span<std::byte> allocate_staging(std::size_t size) override { return staging_.first(size); }

    Status upload(Address to, ByteView staged, StreamId) override {
        return work_on(to, staged.size(),
                       [&](std::span<std::byte> place) { std::ranges::copy(staged, place.begin()); });
    }
    Status download(std::span<std::byte> staged, Address from, StreamId) override {
        return work_on(from, staged.size(),
                       [&](ByteView place) { std::ranges::copy(place, staged.begin()); });
    }
    Status copy(Address to, Address from, std::uint64_t size, StreamId) override {
        return holds(to, size) && holds(from, size) ? queue() : cudaErrorInvalidValue;
    }
    Status fill(Address to, std::uint8_t value, std::uint64_t size, StreamId) override {
        return work_on(to, size,
                       [&](std::span<std::byte> place) { std::ranges::fill(place, std::byte{value}); });
    }

    Status create_stream(StreamId, unsigned) override { return fault_; }
    Status destroy_stream(StreamId) override { return fault_; }
    Status query_stream(StreamId) override { return query(); }
    Status synchronize_stream(StreamId) override { return synchronize(); }
    Status wait_for_event(StreamId, EventId) override { return queue(); }

    Status create_event(EventId, unsigned) override { return fault_; }
    Status destroy_event(EventId) override { return fault_; }
    Status record_event(EventId, StreamId) override { return queue(); }
    Status query_event(EventId) override { return query(); }
    Status synchronize_event(EventId) override { return synchronize(); }
    Status elapsed_milliseconds(float& elapsed, EventId, EventId) override {
        elapsed = 1;
        return query();
    }

    Status load_module(ModuleId, ByteView image) override { return inspect(image); }
    Status find_kernel(KernelFacts&, KernelId, ModuleId, const std::string&) override { return fault_; }
    Status find_variable(Variable&, ModuleId, const std::string&) override { return fault_; }
    Status launch(KernelId kernel, const LaunchShape&, StreamId, ByteView arguments) override {
        fault_ = kernel == KernelId{} ? cudaErrorIllegalAddress : fault_;
        queue();
        return inspect(arguments);
    }

    Status query() override {
        looks_left_ -= looks_left_ > 0 ? 1 : 0;
        return looks_left_ > 0 && fault_ == cudaSuccess ? cudaErrorNotReady : fault_;
    }
    Status synchronize() override {
        looks_left_ = 0;
        return fault_;
    }
    Status wipe() override { return synchronize(); }
    bool is_reusable() override { return fault_ == cudaSuccess; }

    Status set_limit(std::uint32_t, std::uint64_t value) override { return inspect(wire::encode(value)); }
    Status create_array(ArrayId, const ArrayShape& shape) override { return inspect(wire::encode(shape)); }
    Status destroy_array(ArrayId) override { return synchronize(); }
    bool holds(Address address, std::uint64_t size) const override {
        return size <= memory_.size() && address <= memory_.size() - size;
    }

private:
    Status queue() {
        looks_left_ = 8;
        return fault_;
    }

    template <class Work>
    Status work_on(Address address, std::uint64_t size, const Work& work) {
        if (!holds(address, size)) {
            return cudaErrorInvalidValue;
        }
        work(std::span(memory_).subspan(address, size));
        return queue();
    }

    /// Reads every byte, so that AddressSanitizer sees a view that dangles or is too long.
    Status inspect(ByteView bytes) const {
        return std::ranges::count(bytes, std::byte{0xEE}) > 0 ? cudaErrorInvalidValue : fault_;
    }

    std::span<std::byte> staging_;
    Bytes memory_ = Bytes(4096);
    int looks_left_ = 0;
    Status fault_ = cudaSuccess;
};

} // namespace warproom::gpu
