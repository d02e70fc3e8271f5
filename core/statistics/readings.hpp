#pragma once

#include "core/protocol/hub_routes.hpp"
#include "core/statistics/wall_clock.hpp"

#include <functional>

namespace warproom {

// A device's samples are rolled up into means of minutes and of quarter hours. The last are kept for good.
inline constexpr double minute_s = 60;
inline constexpr double quarter_s = 900;
inline constexpr double samples_kept_s = 2 * day_s;
inline constexpr double minutes_kept_s = 90 * day_s;

/// One sample of a device, or the mean of several.
struct Reading {
    Timestamp time = 0;
    double samples = 1;
    std::optional<double> busy;
    std::optional<double> memory_used_bytes;
    std::optional<double> temperature_c;
};

/// Gives a device's readings of a period in order, each of which stands for at most `step_s`.
using ReadingSource =
    std::function<std::vector<Reading>(DeviceId device, Timestamp from, Timestamp to, double step_s)>;

/// The mean of each step between the edges. One without a reading has no samples.
std::vector<Reading> mean_readings(const std::vector<Reading>& readings, const std::vector<Timestamp>& edges);

/// The means of steps that start at multiples of `step_s`. A step without a reading has no point.
std::vector<api::UsagePoint> usage_points(const std::vector<Reading>& readings, double step_s);

/// The shortest step that the readings from that time on can still fill.
double finest_step_s(Timestamp from, Timestamp now);

} // namespace warproom
