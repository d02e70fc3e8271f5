#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace warproom {

struct Flag {
    std::string name;
    std::string value; ///< how the help shows it: "CODE"; empty if it takes none
    std::string help;
    std::function<void(const std::string&)> take; ///< throws Failure for a wrong value
};

/// Empty when the service should go on; else its exit status, with the help or the mistake printed.
std::optional<int> parse_flags(const std::string& command, const std::string& description,
                               const std::vector<Flag>& flags, std::span<char*> arguments);

/// Throws Failure (bad_input).
int parse_whole_number(const std::string& text, int least, int most);

} // namespace warproom
