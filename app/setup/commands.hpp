#pragma once

#include <string>
#include <vector>

namespace warproom::setup {

/// `warproom setup` and `warproom doctor`, with the words after that. They return the exit status.
int set_up(const std::vector<std::string>& arguments);
int examine(const std::vector<std::string>& arguments);

} // namespace warproom::setup
