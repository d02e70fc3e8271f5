#pragma once

#include "gpu/devices/cpu/launch.hpp"

#include <span>

namespace warproom::gpu::cpu {

/// A kernel that the program has looked up, and the rules for launching it.
class Kernel {
public:
    Kernel(const KernelRecord& record, const CheckedKernelRecord* checks, std::uint32_t cores);

    bool is(const KernelRecord& record) const { return record_ == &record; }
    KernelFacts facts() const;
    Status set_attribute(std::uint32_t attribute, std::int32_t value);
    /// How many such blocks a core holds at once.
    std::uint32_t occupancy(std::uint32_t threads, std::uint32_t dynamic_shared_bytes) const;
    /// Fills in all of the launch that is the kernel's to know.
    Status prepare(Launch& launch, const LaunchOptions& options, const LaunchShape& shape,
                   std::span<const std::byte> arguments) const;

private:
    std::span<const ParameterRecord> parameters() const {
        return {record_->parameters, record_->parameter_count};
    }

    const KernelRecord* record_;
    const CheckedKernelRecord* checks_;
    std::uint32_t cores_;
    std::uint32_t most_dynamic_shared_bytes_;
    std::int32_t shared_carveout_ = cudaSharedmemCarveoutDefault;
};

} // namespace warproom::gpu::cpu
