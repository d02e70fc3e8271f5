#pragma once

// The child of a program that opens a device (gpu/workloads/compute/lab_engine.hpp), on its way to becoming
// the build that serves it. Both return only when there is nothing left to do.

#include "app/cli/words.hpp"

namespace warproom::compute {

/// Released jars call this, so its options stay. It goes on as `choose`, under a launcher.
int serve(cli::Words words);

/// Waits for a device, and goes on as the build for it.
int choose(const std::vector<std::string>& arguments);

} // namespace warproom::compute
