#pragma once

namespace warproom::gpu {

/// A CPU's OpenCL platform runs a linker for each kernel.
enum class Children { forbidden, allowed };

/// Closes what the node's namespaces leave open, for good and for every thread and child: the process cannot
/// point a program's socket at another address, nor start another process unless that is allowed.
/// Throws Failure.
void confine_process(Children children = Children::forbidden);

} // namespace warproom::gpu
