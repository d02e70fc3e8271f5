#pragma once

#include "core/lab/device_kind.hpp"

#include <vector>

namespace warproom::node {

/// `--device`
enum class Offer { automatic, gpu, cpu, opencl, all };

/// A device, with what the node alone needs to know of it.
struct OwnDevice : DeviceDescription {
    std::string opencl_library; ///< empty if it runs no OpenCL
};

/// Finds the devices, and logs them. One that CUDA and OpenCL both reach is listed once, and so is the CPU,
/// with the first platform that runs on it. Throws Failure (no_device).
std::vector<OwnDevice> find_devices(Offer offer, bool uses_opencl);

} // namespace warproom::node
