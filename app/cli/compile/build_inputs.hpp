#pragma once

// What a built program depends on, for its cache.

#include "app/cli/compile/compile.hpp"

#include <set>

namespace warproom::cli {

/// Adds the prerequisites of the rules in a makefile that a compiler wrote.
void read_depfile(const Path& file, std::set<Path>& inputs);

/// A static library that the student built is as much an input as a header.
void add_own_libraries(const std::vector<CompilerFlag>& flags, std::set<Path>& inputs);

/// For a CacheEntry. `parts` are the words that `compiler` is given.
std::string recipe_of(const Build& build, const Path& compiler, std::vector<std::string> parts);

} // namespace warproom::cli
