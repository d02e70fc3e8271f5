#pragma once

#include "core/lab/run_report.hpp"

namespace warproom {

/// A run's wall time in parts that are never negative and add up to it.
struct TimeSplit {
    double queue_s = 0;
    double forwarding_s = 0;
    double device_s = 0;
    double host_s = 0;    ///< the program's own time while the device was idle
    double unknown_s = 0; ///< stands in for `host_s` when a figure is missing, so the rest cannot be told

    double total_s() const { return queue_s + forwarding_s + device_s + host_s + unknown_s; }
};

/// Empty when the wall time is unknown. Time in which host and device both worked counts as the device's.
std::optional<TimeSplit> split_time(const RunReport& report);

} // namespace warproom
