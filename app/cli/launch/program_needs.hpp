#pragma once

#include "core/home/files.hpp"
#include "core/protocol/routes/runs.hpp"

namespace warproom::cli {

/// Adds what placement goes by, from a program's folder in /proc: the needs in its own environment, which in
/// a shell is not ours, and a digest of its arguments. Throws Failure (bad_input) for needs that make no
/// sense.
void describe_for_placement(api::QueueRun& request, const Path& process);

} // namespace warproom::cli
