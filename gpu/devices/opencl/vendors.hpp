#pragma once

// Which OpenCL devices a machine has. This header needs none of OpenCL's.

#include "core/lab/device_kind.hpp"

#include <vector>

namespace warproom::gpu::opencl {

/// As the usual loaders read it: a folder of .icd files, one such file, or a library.
inline constexpr const char* vendors_variable = "OCL_ICD_VENDORS";

struct FoundDevice {
    DeviceDescription description; ///< of the kind `opencl`
    std::string library;
    std::string cuda_key; ///< the key that it has if CUDA sees it too; empty unless it is NVIDIA's
};

/// The libraries that `vendors_variable` or else /etc/OpenCL/vendors names, but for Warproom's own.
std::vector<std::string> vendor_libraries();

/// Loads every vendor's library for good, so call it in a process of its own. A card that two platforms show
/// is listed once. A library that does not load is passed over.
std::vector<FoundDevice> find_devices();

} // namespace warproom::gpu::opencl
