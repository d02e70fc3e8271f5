#pragma once

#include "core/placement/replay.hpp"

#include <string_view>

namespace warproom::placement {

/// A table with the columns `arrival_s`, `kernel`, and `DEVICE_s` for each device. An empty time says that
/// the job cannot run there. Throws Failure (bad_input), naming the row.
Trace read_trace(std::string_view bytes);

} // namespace warproom::placement
