#pragma once

#include "core/protocol/wire.hpp"
#include "gpu/devices/cuda/driver.hpp"
#include "gpu/devices/device_types.hpp"

#include <map>
#include <unordered_map>

namespace warproom::gpu {

/// A run's code on a GPU: its modules, with their kernels and variables. Device says what each call means.
class Modules {
public:
    explicit Modules(const Driver& driver) : driver_(driver) {}

    Status load(ModuleId module, ByteView image);
    Status find_kernel(KernelFacts& facts, KernelId kernel, ModuleId module, const std::string& name);
    Status find_variable(Variable& variable, ModuleId module, const std::string& name);
    /// Whether the range lies in a variable that has been found.
    bool holds(Address address, std::uint64_t size) const;

    Status set_attribute(KernelId kernel, std::uint32_t attribute, std::int32_t value);
    Status occupancy(std::int32_t& blocks, KernelId kernel, std::uint32_t threads,
                     std::uint32_t shared_bytes);
    Status launch(KernelId kernel, const LaunchShape& shape, CUstream stream, ByteView arguments);
    Status launch_with(const LaunchOptions& options, KernelId kernel, const LaunchShape& shape,
                       CUstream stream, ByteView arguments);
    Status clear();

private:
    struct Kernel {
        CUfunction function = nullptr;
        std::vector<Parameter> parameters;
    };

    const Driver& driver_;
    std::unordered_map<ModuleId, CUmodule> modules_;
    std::unordered_map<KernelId, Kernel> kernels_;
    std::map<Address, std::uint64_t> variables_;
};

} // namespace warproom::gpu
