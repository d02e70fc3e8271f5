#pragma once

#include "core/protocol/hub_routes.hpp"

namespace warproom {

/// Divides the `last_s` before `now` into at most `points` steps, with no series yet. A step is a whole
/// number of heartbeats, so each holds a sample while its device is online.
api::Utilisation plan_steps(Timestamp now, double last_s, int points);

} // namespace warproom
