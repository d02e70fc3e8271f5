#include "core/statistics/readings.hpp"

#include <array>
#include <cmath>

namespace warproom {

double finest_step_s(Timestamp from, Timestamp now) {
    return now - from > minutes_kept_s ? quarter_s : now - from > samples_kept_s ? minute_s : 0;
}

std::vector<Reading> mean_readings(const std::vector<Reading>& readings,
                                   const std::vector<Timestamp>& edges) {
    constexpr std::array figures{&Reading::busy, &Reading::memory_used_bytes, &Reading::temperature_c};
    std::vector<Reading> means(edges.size() - 1, {.samples = 0});
    std::vector<std::array<double, figures.size()>> weights(means.size());
    const auto blend = [](double mean, double value, double part) { return mean + (value - mean) * part; };
    StepCursor cursor(edges);
    for (const Reading& reading : readings) {
        const std::size_t step = cursor.reach(reading.time);
        Reading& mean = means[step];
        mean.samples += reading.samples;
        mean.time = blend(mean.time, reading.time, reading.samples / mean.samples);
        for (std::size_t index = 0; index < figures.size(); ++index) {
            if (const std::optional<double>& value = reading.*figures[index]) {
                std::optional<double>& figure = mean.*figures[index];
                weights[step][index] += reading.samples;
                figure = blend(figure.value_or(0), *value, reading.samples / weights[step][index]);
            }
        }
    }
    return means;
}

std::vector<api::UsagePoint> usage_points(const std::vector<Reading>& readings, double step_s) {
    std::vector<Timestamp> edges;
    for (const Reading& reading : readings) {
        if (const Timestamp start = std::floor(reading.time / step_s) * step_s;
            edges.empty() || start > edges.back()) {
            edges.push_back(start);
        }
    }
    edges.push_back(HUGE_VAL);
    std::vector<api::UsagePoint> points;
    for (const Reading& mean : mean_readings(readings, edges)) {
        points.push_back({mean.time, {mean.busy, mean.memory_used_bytes, mean.temperature_c}});
    }
    return points;
}

} // namespace warproom
