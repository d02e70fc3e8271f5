#pragma once

#include "core/protocol/hub_routes.hpp"

#include <span>

namespace warproom {

/// Divides the `last_s` before `now` into at most `points` steps, with no series yet. A step is a whole
/// number of heartbeats, so each holds a sample while its device is online.
api::Utilisation plan_steps(Timestamp now, double last_s, int points);

/// Cuts a series where samples are missing, so that a graph draws no line through the time that a device was
/// offline. A gap of a few seconds is bridged: it means only that a heartbeat was late.
std::vector<std::span<const api::UsagePoint>> split_at_gaps(std::span<const api::UsagePoint> points,
                                                            double step_s);

} // namespace warproom
