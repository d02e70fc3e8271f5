#include "core/statistics/time_split.hpp"

#include <algorithm>

namespace warproom {

std::optional<TimeSplit> split_time(const RunReport& report) {
    if (!report.wall_s) {
        return std::nullopt;
    }
    // The figures come from different clocks, and concurrent kernels overlap, so they may exceed the whole.
    double left = std::max(*report.wall_s, 0.0);
    const auto take = [&left](std::optional<double> figure) {
        const double part = std::clamp(figure.value_or(0), 0.0, left);
        left -= part;
        return part;
    };
    TimeSplit split;
    split.queue_s = take(report.queue_s);
    split.forwarding_s = take(report.forwarding_s);
    split.device_s = take(report.gpu_s);
    const bool all_known = report.queue_s && report.forwarding_s && report.gpu_s;
    (all_known ? split.host_s : split.unknown_s) = left;
    return split;
}

} // namespace warproom
