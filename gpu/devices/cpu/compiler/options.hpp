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

enum class Product {
    program,     ///< or a shared library
    objects,     ///< -c: one for each source
    device_link, ///< -dlink: the object that holds the kernels of relocatable ones
    archive,     ///< -lib
};

/// The command line, which is nvcc's.
struct Options {
    std::vector<Input> inputs;
    Product product = Product::program;
    std::optional<Path> output;
    Words preprocessor_flags;
    Words host_flags;
    Words linker_flags;
    std::string standard = "c++17";
    bool relocatable = false; ///< -rdc: device code may use what another file defines
    bool has_stream_per_thread = false;
    bool uses_openmp = false;
    bool checked = false;
    bool wants_help = false;

    bool wants_depfile = false;
    bool wants_phony_targets = false;
    std::optional<Path> depfile;
    std::optional<std::string> depfile_target;

    /// The file that this input ends up in.
    Path output_of(const Input& input) const;
};

extern const char* const usage;

/// Throws Failure (bad_input).
Options parse_options(Words arguments);

} // namespace warproom::gpu::cpu
