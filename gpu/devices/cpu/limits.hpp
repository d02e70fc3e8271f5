#pragma once

#include "gpu/devices/cpu/memory.hpp"

namespace warproom::gpu::cpu {

/// cudaDeviceSetLimit's values. Only the heap's has an effect: stacks and output are always ample.
class Limits {
public:
    Status get(std::uint64_t& value, std::uint32_t limit, const KernelHeap& heap) const {
        value = limit == cudaLimitStackSize        ? stack_bytes_
                : limit == cudaLimitPrintfFifoSize ? output_bytes_
                                                   : heap.size();
        return limit <= cudaLimitMallocHeapSize ? cudaSuccess : cudaErrorUnsupportedLimit;
    }

    /// While no kernel runs.
    Status set(std::uint32_t limit, std::uint64_t value, KernelHeap& heap) {
        constexpr std::uint64_t most_stack_bytes = 512 << 10;
        if (limit == cudaLimitStackSize && value <= most_stack_bytes) {
            stack_bytes_ = value;
        } else if (limit == cudaLimitPrintfFifoSize) {
            output_bytes_ = value;
        } else if (limit == cudaLimitMallocHeapSize && value <= KernelHeap::largest_size &&
                   !heap.is_in_use()) {
            heap.clear(value);
        } else {
            return limit <= cudaLimitMallocHeapSize ? cudaErrorInvalidValue : cudaErrorUnsupportedLimit;
        }
        return cudaSuccess;
    }

private:
    std::uint64_t stack_bytes_ = 1024;
    std::uint64_t output_bytes_ = 1 << 20;
};

} // namespace warproom::gpu::cpu
