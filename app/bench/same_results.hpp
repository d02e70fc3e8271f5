#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warproom::bench {

/// A line by which `output` differs from the `reference` runs of the same program, or empty if there is none.
/// Blocks print in any order, so the order of lines does not count. In a line that the reference runs do not
/// all share, such as a timing, the numbers do not count either.
std::optional<std::string> find_difference(const std::vector<std::string>& references,
                                           const std::string& output);

} // namespace warproom::bench
