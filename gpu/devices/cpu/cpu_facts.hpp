#pragma once

#include "core/lab/device_kind.hpp"
#include "gpu/devices/device_types.hpp"

#include <algorithm>

namespace warproom::gpu::cpu {

inline constexpr std::uint32_t compute_capability = 75;
inline constexpr std::array<std::uint32_t, 3> largest_block = {1024, 1024, 64};
inline constexpr std::array<std::uint32_t, 3> largest_grid = {0x7fff'ffff, 65535, 65535};
inline constexpr std::uint32_t core_shared_bytes = 64 << 10;

inline constexpr std::uint32_t widest_texture = 1 << 17;
inline constexpr std::uint32_t highest_texture = 1 << 16;
inline constexpr std::uint32_t longest_linear_texture = 1 << 28;
inline constexpr std::uint32_t longest_volume_side = 1 << 14;
inline constexpr std::uint32_t longest_layer_side = 1 << 15;
inline constexpr std::uint32_t most_layers = 2048;
inline constexpr std::uint32_t texture_pitch_alignment = 32;

/// Each block that has begun needs a region of addresses, of which a process has room for only so many.
inline std::uint32_t most_blocks_per_core(std::uint32_t cores) {
    return std::clamp(512 / cores, 1U, 16U);
}

/// The device as a program sees it: the limits of compute capability 7.5, with one multiprocessor per core.
DeviceFacts facts_of(const DeviceDescription& description);

} // namespace warproom::gpu::cpu
