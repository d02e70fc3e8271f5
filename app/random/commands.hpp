#pragma once

#include "app/random/request.hpp"

namespace warproom::random {

/// Each prints its results and returns the exit status.
int generate(const Request& request, const OutputMaker& maker);
int test(const Request& request, const OutputMaker& maker);

} // namespace warproom::random
