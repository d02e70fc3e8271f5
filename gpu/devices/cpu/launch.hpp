#pragma once

#include "gpu/devices/cpu/kernel_abi.hpp"
#include "gpu/devices/device_types.hpp"

#include <cstddef>

namespace warproom::gpu::cpu {

/// One kernel launch, already checked.
struct Launch {
    /// Arguments may be over-aligned.
    struct alignas(256) ArgumentChunk {
        std::array<std::byte, 256> bytes;
    };

    const KernelRecord* kernel = nullptr;
    LaunchShape shape;
    std::vector<ArgumentChunk> arguments;

    std::uint64_t blocks() const { return std::uint64_t{shape.grid[0]} * shape.grid[1] * shape.grid[2]; }
    std::uint32_t block_threads() const { return shape.block[0] * shape.block[1] * shape.block[2]; }
};

} // namespace warproom::gpu::cpu
