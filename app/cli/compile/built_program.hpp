#pragma once

#include "core/home/files.hpp"

namespace warproom::cli {

/// Of the toolkit that Warproom was built with, as in "libcudart.so.13".
extern const std::string_view forwarded_runtime;

struct BuiltProgram {
    bool links_runtime = false;
    bool links_opencl = false;
    bool has_rpath = false;
    bool is_for_cpu_device = false;
    std::optional<std::string> obstacle; ///< why its CUDA calls cannot be forwarded, to follow its name
    std::optional<std::string> unforwarded_library;
};

/// Throws Failure (bad_input) if it cannot be executed. Scripts, and programs without CUDA, have no obstacle.
BuiltProgram inspect_built_program(const Path& file);

} // namespace warproom::cli
