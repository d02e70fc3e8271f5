#pragma once

#include "gpu/workloads/psystem/system.hpp"

#include <string_view>

namespace warproom::psystem {

/// What a file's ranges and calls may expand to.
struct ExpansionLimits {
    std::size_t rules = 2'000'000;
    /// Statements carried out, and the names, numbers and signs in them.
    std::size_t work = 100'000'000;
};

/// Reads a `membrane_division` model. Throws Failure (bad_input), naming file, line and column.
System read_plingua(const std::string& file_name, std::string_view bytes, const ExpansionLimits& limits = {});

} // namespace warproom::psystem
