#pragma once

#include "core/protocol/wire.hpp"
#include "gpu/devices/opencl/api.hpp"

namespace warproom::gpu::opencl {

/// A device of a vendor's library, which is called through its own table (cl_khr_icd), with no loader.
struct Device {
    const cl_icd_dispatch& api;
    cl_platform_id platform = nullptr;
    cl_device_id id = nullptr;

    /// Empty if the device does not answer.
    Bytes fact(cl_device_info name) const;
    std::string text(cl_device_info name) const;
    /// 0 if the device does not answer.
    std::uint64_t number(cl_device_info name) const;
    bool is_cpu() const { return (number(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0; }
    bool has_extension(const std::string& name) const;
};

/// By any key that a node gives it: its own, that of the same card under CUDA, or "cpu" for the first device
/// that is a CPU. Throws Failure (no_device).
Device open_device(const std::string& key);

/// The whole answer of one of the clGet...Info functions, given all but its last three arguments.
/// Throws Refused.
template <class Function, class... Arguments>
Bytes read_info(Function function, Arguments... arguments) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size));
    Bytes value(size);
    if (size != 0) {
        check(function(arguments..., size, value.data(), nullptr));
    }
    return value;
}

} // namespace warproom::gpu::opencl
