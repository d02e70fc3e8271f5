#pragma once

#include "gpu/devices/device.hpp"
#include "gpu/transport/socket.hpp"
#include "server/worker/turns.hpp"

namespace warproom::gpu {

/// Serves the runs that the node sends over `control`, one after another, until the device cannot be reused.
/// Ends the process if the node goes, or if a program goes and leaves the device stuck in its work.
void serve_runs(Device& device, bool is_cpu_device, const Socket& control, const Turns& turns);

} // namespace warproom::gpu
