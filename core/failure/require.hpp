#pragma once

#include "core/failure/failure.hpp"

namespace warproom {

/// Throws Failure (bad_input) unless it holds.
inline void require(bool holds, const char* complaint) {
    if (!holds) {
        throw Failure(Cause::bad_input, complaint);
    }
}

} // namespace warproom
