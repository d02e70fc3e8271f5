#pragma once

#include "core/lab/device_kind.hpp"
#include "gpu/devices/device_types.hpp"

namespace warproom::gpu::cpu {

inline constexpr std::array<std::uint32_t, 3> largest_block = {1024, 1024, 64};
inline constexpr std::array<std::uint32_t, 3> largest_grid = {0x7fff'ffff, 65535, 65535};

/// The device as a program sees it: the limits of compute capability 7.5, with one multiprocessor per core.
DeviceFacts facts_of(const DeviceDescription& description);

} // namespace warproom::gpu::cpu
