#pragma once

#include "core/home/files.hpp"

#include <vector>

namespace warproom::gpu::cpu {

/// A section that every object has, for the linker to put far behind the variables.
inline constexpr const char* end_section = ".warproom_end";

struct RetargetJob {
    std::vector<Path> bitcode; ///< clang's device halves, not yet optimised
    Path kernel_library;
    std::vector<Path> system_folders; ///< a refusal names the line that led into these, not one within them
    Path object;
    bool checked = false;
};

/// Turns device code into an object file for this kind of processor, as kernel_abi.hpp describes it. Returns
/// what the CPU device cannot do, one diagnostic a line; then it writes no object.
std::string retarget(const RetargetJob& job);

struct HostJob {
    Path bitcode;         ///< clang's host half, not yet optimised, with line numbers
    std::string embedded; ///< its image, or with -rdc its unit: see registration.hpp
    std::string hook;
    Path served_functions; ///< lists those of cuBLAS and the like that the CPU device has
    std::vector<Path> system_folders;
    bool checked = false;
    bool keeps_lines = false;
};

/// Rewrites the bitcode into what is to be compiled. Returns what the CPU device cannot do, as above.
std::string finish_host_half(const HostJob& job);

} // namespace warproom::gpu::cpu
