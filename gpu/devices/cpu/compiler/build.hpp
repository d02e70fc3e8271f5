#pragma once

#include "gpu/devices/cpu/compiler/options.hpp"
#include "gpu/devices/cpu/compiler/toolchain.hpp"

namespace warproom::gpu::cpu {

/// Compiles and links the program, with diagnostics on stderr. False if it does not compile.
bool build_program(const Options& options, const Toolchain& toolchain);

} // namespace warproom::gpu::cpu
