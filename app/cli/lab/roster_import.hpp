#pragma once

#include "app/cli/lab/commands.hpp"

namespace warproom::cli {

struct RosterImport {
    std::string file; ///< "-" is stdin
    std::string course;
    bool dry_run = false;
};

void import_roster(const RosterImport& import, Format format);

} // namespace warproom::cli
