#pragma once

#include "gpu/transport/socket.hpp"

namespace warproom::job {

/// Serves the one job that the node sends on this socket, and reports it there. The runner keeps the job's
/// folder in memory, and never opens a file by a name that a client gave. Throws Failure if the node has
/// gone.
void run_job(const Socket& node);

} // namespace warproom::job
