#pragma once

#include "gpu/devices/cpu/kernel_abi.hpp"
#include "gpu/devices/cpu/textures.hpp"
#include "gpu/devices/device_types.hpp"

#include <cstddef>

namespace warproom::gpu::cpu {

class Checker;
struct CheckedKernelRecord;

inline std::string text_of(Index index) {
    return "[" + std::to_string(index.x) + "," + std::to_string(index.y) + "," + std::to_string(index.z) +
           "]";
}

/// One kernel launch, whose shape and arguments are valid.
struct Launch {
    /// Arguments may be over-aligned.
    struct alignas(256) ArgumentChunk {
        std::array<std::byte, 256> bytes;
    };

    const KernelRecord* kernel = nullptr;
    LaunchShape shape;
    std::vector<ArgumentChunk> arguments;
    const CheckedKernelRecord* checks = nullptr; ///< null unless the kernel was compiled with --check
    Checker* checker = nullptr;
    std::shared_ptr<const TextureTable> textures;
    bool is_cooperative = false;
    std::uint32_t blocks_per_core = 1; ///< that may have begun at once, and then take turns

    std::uint64_t blocks() const { return std::uint64_t{shape.grid[0]} * shape.grid[1] * shape.grid[2]; }
    std::uint32_t block_threads() const { return shape.block[0] * shape.block[1] * shape.block[2]; }
};

} // namespace warproom::gpu::cpu
