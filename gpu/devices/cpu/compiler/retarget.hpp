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

/// Rewrites a host half's bitcode so that libcudart can tell from which line it is called.
void mark_call_sites(const Path& bitcode, const std::vector<Path>& system_folders);

} // namespace warproom::gpu::cpu
