#pragma once

#include "gpu/transport/socket.hpp"
#include "server/worker/turns.hpp"

namespace warproom::gpu::opencl {

/// Opens the device, and serves the OpenCL runs that the node sends over `control`, one after another, until
/// it cannot be reused. Throws Failure (no_device) if it cannot start, and otherwise ends as
/// `gpu::serve_runs` does.
void serve_runs(const std::string& device_key, bool is_confined, const Socket& control, Turns turns);

} // namespace warproom::gpu::opencl
