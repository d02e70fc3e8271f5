#pragma once

#include "core/home/files.hpp"

namespace warproom::cli {

inline constexpr std::string_view forwarded_runtime = "libcudart.so.13";

struct BuiltProgram {
    bool links_runtime = false;
    bool has_rpath = false;
};

/// Throws Failure (bad_input), saying how to rebuild it, for a program whose CUDA calls cannot be forwarded.
/// Scripts, and programs that do not use CUDA, pass.
BuiltProgram inspect_built_program(const Path& file);

} // namespace warproom::cli
