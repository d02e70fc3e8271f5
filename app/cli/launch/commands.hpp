#pragma once

#include <string>
#include <vector>

namespace warproom::cli {

/// Each takes the words after its name and returns the exit status.
int run(const std::vector<std::string>& arguments);
int shell(const std::vector<std::string>& arguments);

} // namespace warproom::cli
