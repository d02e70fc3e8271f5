#pragma once

#include <cstdint>

namespace warproom::gpu {

inline constexpr std::uint32_t cuda_image_magic = 0xBA55ED50;
inline constexpr std::uint32_t cpu_image_magic = 0x55504357; // "WCPU"

/// The start of the image that a program registers. The CPU device's images begin as nvcc's do, with
/// another magic number, and hold a shared object.
struct ImageHeader {
    std::uint32_t magic = cpu_image_magic;
    std::uint16_t version = 1;
    std::uint16_t header_size = 16;
    std::uint64_t content_size = 0;
};

} // namespace warproom::gpu
