#pragma once

#include "core/home/files.hpp"
#include "core/lab/hardware.hpp"

namespace warproom {

std::string short_host_name();

/// Its network cards, and its board if this user may read that, which takes root. The name is left empty.
Hardware read_hardware();

/// The same for each service that holds this lock file until the computer starts again, and for no other. So
/// it tells a service that was killed and restarted from a copy that runs beside the first.
std::string instance_of(const Path& lock_file);

} // namespace warproom
