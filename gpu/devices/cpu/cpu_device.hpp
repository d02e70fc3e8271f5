#pragma once

#include "core/lab/device_kind.hpp"
#include "gpu/devices/device.hpp"

#include <memory>

namespace warproom::gpu {

inline constexpr const char* cpu_device_key = "cpu";

DeviceDescription describe_cpu_device();

/// At most one in a process at a time: it reserves the heap's addresses and handles its faults.
std::unique_ptr<Device> open_cpu_device();

} // namespace warproom::gpu
