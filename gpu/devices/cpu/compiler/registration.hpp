#pragma once

// clang embeds a file in each host half as its image. So that the host half need not wait for the device
// half, that file only holds a number, and the linker sends the registration calls through code that swaps in
// the real image.

#include "gpu/devices/cpu/compiler/options.hpp"

namespace warproom::gpu::cpu {

/// What a host half embeds in place of the image with this number.
std::string image_placeholder(std::uint32_t number);

/// C source that holds the images, made of these shared objects, and registers them.
std::string registration_source(const std::vector<Path>& shared_objects);

/// The same for -rdc, where all the host objects share one image.
std::string relocatable_registration_source(const Path& shared_object, const std::vector<Path>& host_objects);

inline constexpr const char* registration_linker_flag = "-Wl,--wrap=__cudaRegisterFatBinary";

} // namespace warproom::gpu::cpu
