#include "core/statistics/usage_series.hpp"

#include <cmath>

namespace warproom {

api::Utilisation plan_steps(Timestamp now, double last_s, int points) {
    const double step_s = std::ceil(last_s / points / api::heartbeat_seconds) * api::heartbeat_seconds;
    return {.from = now - last_s, .to = now, .step_s = step_s};
}

} // namespace warproom
