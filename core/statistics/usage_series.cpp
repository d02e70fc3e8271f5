#include "core/statistics/usage_series.hpp"

#include <cmath>

namespace warproom {

api::Utilisation plan_steps(Timestamp now, double last_s, int points) {
    const double step_s = std::ceil(last_s / points / api::heartbeat_seconds) * api::heartbeat_seconds;
    return {.from = now - last_s, .to = now, .step_s = step_s};
}

std::vector<std::span<const api::UsagePoint>> split_at_gaps(std::span<const api::UsagePoint> points,
                                                            double step_s) {
    const double widest_s = step_s + 1.5 * std::min<double>(step_s, 2 * api::heartbeat_seconds);
    std::vector<std::span<const api::UsagePoint>> stretches;
    std::size_t first = 0;
    for (std::size_t next = 1; next <= points.size(); ++next) {
        if (next == points.size() || points[next].time - points[next - 1].time > widest_s) {
            stretches.push_back(points.subspan(first, next - first));
            first = next;
        }
    }
    return stretches;
}

} // namespace warproom
