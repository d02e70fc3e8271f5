#pragma once

#include "core/home/home.hpp"
#include "gpu/transport/socket.hpp"

#include <functional>

namespace warproom {

/// A connection to the supervisor of the embedded lab `lab`, once its services are ready. Empty when the lab
/// is not running.
std::optional<Socket> join_running_lab(const Home& lab);

/// As above, starting the lab if need be.
Socket join_or_start_lab(const Home& lab, const std::function<void()>& on_start);

/// False when it was not running.
bool stop_lab(const Home& lab);

} // namespace warproom
