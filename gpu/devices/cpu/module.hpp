#pragma once

#include "gpu/devices/cpu/check_abi.hpp"
#include "gpu/devices/device_types.hpp"

#include <cstddef>
#include <span>
#include <string_view>

namespace warproom::gpu::cpu {

/// A loaded image. Each has its own copy of the __device__ and __constant__ variables.
class Module {
public:
    Module() = default;
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module();

    Status load(std::span<const std::byte> image);

    /// Null if there is none.
    const KernelRecord* find_kernel(std::string_view name) const;
    const VariableRecord* find_variable(std::string_view name) const;
    /// Whether the range lies within one variable.
    bool holds(Address address, std::uint64_t size) const;

    /// Null unless it was compiled with --check.
    const ChecksRecord* checks() const { return checks_; }
    const CheckedKernelRecord* checks_of(const KernelRecord& kernel) const {
        return checks_ == nullptr ? nullptr : checks_->kernels + (&kernel - kernels_.data());
    }

private:
    int file_ = -1; ///< kept open, for the loader takes two objects with the same path to be the same
    void* library_ = nullptr;
    std::span<const KernelRecord> kernels_;
    std::span<const VariableRecord> variables_;
    const ChecksRecord* checks_ = nullptr;
};

} // namespace warproom::gpu::cpu
