#pragma once

#include "core/lab/device_kind.hpp"
#include "gpu/devices/device.hpp"

#include <memory>

namespace warproom::gpu {

struct GpuSearch {
    std::vector<DeviceDescription> gpus;
    std::string problem; ///< why there are none: no driver, or one that is too old
};

/// Starts the driver, if there is one, but makes no context.
GpuSearch find_gpus();

/// Makes a context and warms it. Throws Failure.
std::unique_ptr<Device> open_cuda_device(const std::string& key);

} // namespace warproom::gpu
