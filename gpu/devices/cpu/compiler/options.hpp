#pragma once

#include "core/home/files.hpp"

#include <vector>

namespace warproom::gpu::cpu {

using Words = std::vector<std::string>;

enum class Language { cuda, cpp, c, linker_input };

struct Input {
    Path file;
    Language language;
};

/// The command line, whose flags are spelt as nvcc's are.
struct Options {
    std::vector<Input> inputs;
    Path output = "a.out";
    std::optional<Path> depfile;
    Words preprocessor_flags;
    Words host_flags;
    Words linker_flags;
    std::string standard = "c++17";
    bool relocatable = false; ///< -rdc: device code may use what another file defines
    bool checked = false;
    bool wants_help = false;
};

extern const char* const usage;

/// Throws Failure (bad_input).
Options parse_options(const Words& arguments);

} // namespace warproom::gpu::cpu
