#pragma once

#include "server/machine/membership.hpp"

namespace warproom::node {

/// The body of a thread of the node. Whenever the node is idle, it calibrates the devices that the hub asks
/// for, each in a process of its own, which is killed as soon as the node is idle no more.
void calibrate_when_idle(const Membership& membership, const std::function<bool()>& is_idle,
                         const std::stop_token& stop);

} // namespace warproom::node
