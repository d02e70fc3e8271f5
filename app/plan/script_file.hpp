#pragma once

#include "core/statistics/planning/script.hpp"

#include <string_view>

namespace warproom::planning {

/// A table with a row for each step; docs/planning.md has its columns. Throws Failure (bad_input).
Script read_script(std::string_view bytes);

} // namespace warproom::planning
