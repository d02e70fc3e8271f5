#pragma once

// Text that a spreadsheet will open.

#include <string>
#include <vector>

namespace warproom {

/// With an apostrophe before whatever a spreadsheet could take for a formula. Not for numbers.
std::string inert_text(std::string_view text);

/// With commas, quotes where they are needed, and CRLF.
std::string csv_line(const std::vector<std::string>& cells);

} // namespace warproom
