#pragma once

#include "core/lab/ids.hpp"

#include <chrono>

namespace warproom {

/// For records, and for expiries that other machines check.
inline Timestamp time_now() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// For silences, so that setting the clock takes no machine offline and ends no run.
inline double steady_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace warproom
