#pragma once

#include "app/cli/words.hpp"
#include "core/home/files.hpp"
#include "core/lab/language.hpp"

namespace warproom::cli {

/// One of the nvcc flags that Warproom understands.
struct CompilerFlag {
    enum class Use {
        everywhere,
        chosen_by_run, ///< architecture and runtime, which follow from the lab
    };

    std::string name; ///< in its short form: "-I", "-std"
    std::string value;
    Use use = Use::everywhere;

    /// As one word that both compilers take.
    std::string spelled() const;
};

/// Empty, taking nothing, when the next word is not such a flag.
std::optional<CompilerFlag> take_compiler_flag(Words& words);

bool is_source(const Path& file);

Language language_of(const std::vector<Path>& sources, const std::vector<CompilerFlag>& flags);

} // namespace warproom::cli
