#include "core/statistics/usage_series.hpp"

#include <cmath>

namespace warproom {

api::Utilisation plan_steps(Timestamp now, double last_s, int points) {
    const double step_s = std::ceil(last_s / points / api::heartbeat_seconds) * api::heartbeat_seconds;
    return {.from = now - last_s, .to = now, .step_s = step_s};
}

std::vector<std::span<const api::UsagePoint>> split_at_gaps(std::span<const api::UsagePoint> points,
                                                            double step_s) {
    // A point lies anywhere in its step, so only an empty step proves a gap.
    const auto has_gap = [step_s](Timestamp before, Timestamp after) {
        return std::floor(after / step_s) - std::floor(before / step_s) > 1 &&
               after - before > 2.5 * api::heartbeat_seconds;
    };
    std::vector<std::span<const api::UsagePoint>> stretches;
    std::size_t first = 0;
    for (std::size_t next = 1; next <= points.size(); ++next) {
        if (next == points.size() || has_gap(points[next - 1].time, points[next].time)) {
            stretches.push_back(points.subspan(first, next - first));
            first = next;
        }
    }
    return stretches;
}

} // namespace warproom
