#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warproom::psystem {

/// A formula in conjunctive normal form. The literal -3 is "not x3".
struct Formula {
    int variables = 0;
    std::vector<std::vector<int>> clauses;
    std::vector<std::string> warnings; ///< where the file disagrees with its own header
};

/// Reads DIMACS CNF. Throws Failure (bad_input), naming file, line and column.
Formula read_dimacs(const std::string& file_name, std::string_view bytes);

} // namespace warproom::psystem
