#pragma once

#include "app/lab_access/lab_access.hpp"
#include "app/terminal/output.hpp"

namespace warproom::cli {

inline LabAccess open_lab(const Home& home = Home::current()) {
    return LabAccess::open(home, [] { say("starting the embedded lab"); });
}

} // namespace warproom::cli
