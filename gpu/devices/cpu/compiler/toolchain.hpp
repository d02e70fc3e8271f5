#pragma once

#include "core/home/files.hpp"

namespace warproom::gpu::cpu {

/// What a compilation needs from this machine.
struct Toolchain {
    Path clang;
    Path cuda_headers;
    Path cuda_libraries;
    Path cuda_runtime;
    Path own_headers;
    Path own_libraries; ///< the stand-ins for cuBLAS and the like
    Path kernel_library;
    Path served_functions;
};

/// Throws Failure (not_found), which says what to install.
Toolchain find_toolchain();

} // namespace warproom::gpu::cpu
