#pragma once

#include <string>
#include <vector>

namespace warproom::cli {

/// Parses and carries out every command that `main` does not pass on as it is. Returns the exit status.
int dispatch(std::vector<std::string> arguments);

} // namespace warproom::cli
