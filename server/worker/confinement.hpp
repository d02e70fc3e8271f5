#pragma once

namespace warproom::gpu {

/// Closes what the node's namespaces leave open, for good and for every thread: the process can start no
/// other, and cannot point a program's socket at another address. Throws Failure.
void confine_process();

} // namespace warproom::gpu
