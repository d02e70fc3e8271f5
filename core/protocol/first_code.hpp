#pragma once

#include <string>
#include <string_view>

namespace warproom {

/// "7KQ4-M9XA-2TDF": 60 random bits, in letters and digits that are hard to mistake on paper.
std::string random_first_code();

/// The code as it was made, from what a person typed: in either case, with or without dashes and spaces,
/// with O for 0 and I or L for 1. Throws Failure (bad_input).
std::string parse_first_code(std::string_view typed);

} // namespace warproom
