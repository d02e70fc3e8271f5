#pragma once

#include "core/home/files.hpp"

namespace warproom::cli {

/// What a run from that folder counts under: WARPROOM_EXERCISE, else the id in its exercise.toml, else
/// nothing. It never fails, and needs no TOML library.
std::optional<std::string> exercise_at_hand(const Path& folder);

} // namespace warproom::cli
