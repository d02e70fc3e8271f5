#pragma once

// What processes hold, read from /proc.

#include <sys/types.h>

#include <string>
#include <vector>

namespace warproom {

struct Footprint {
    long memory_kib = 0; ///< resident or swapped, and backed by no file
    long descriptors = 0;
    long threads = 0;
};

Footprint footprint_of(pid_t process);

/// Those that have ended and are not yet reaped count too.
std::vector<pid_t> children_of(pid_t process);
std::vector<pid_t> descendants_of(pid_t process);
std::string name_of(pid_t process);

/// Seconds of processor time that this process, and the children that it has reaped, have used.
double processor_seconds();

} // namespace warproom
