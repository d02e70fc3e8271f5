#pragma once

#include "core/lab/needs.hpp"

namespace warproom {

inline constexpr const char* needs_variable = "WARPROOM_NEEDS";

/// "double, memory=2GiB, sm=80, device=north/gpu0": any of them, in any order. Throws Failure (bad_input).
Needs parse_needs(const std::string& text);

} // namespace warproom
