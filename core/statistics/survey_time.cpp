// The survey's graphs over time, and over the week.

#include "core/statistics/survey.hpp"

#include <queue>

namespace warproom {
namespace {

/// Follows how many runs hold a device, as they are given in the order of their starts.
class Occupancy {
public:
    explicit Occupancy(const std::vector<Timestamp>& edges)
        : edges_(edges), at_(edges.front()), peaks_(edges.size() - 1), run_seconds_(peaks_.size()) {}

    void add(const RunFact& fact) {
        // No later run can get its device before this one started, so all until then is settled.
        settle(fact.started);
        changes_.emplace(fact.ended() - fact.length_s(), 1);
        changes_.emplace(fact.ended(), -1);
    }

    std::vector<Series> finish() {
        settle(for_ever);
        std::vector<Series> series{{"Most", {peaks_.begin(), peaks_.end()}}, {"Mean"}};
        for (std::size_t step = 0; step < peaks_.size(); ++step) {
            series[1].values.emplace_back(run_seconds_[step] / (edges_[step + 1] - edges_[step]));
        }
        return series;
    }

private:
    using Change = std::pair<Timestamp, int>;

    void settle(Timestamp until) {
        for (; !changes_.empty() && changes_.top().first <= until; changes_.pop()) {
            const auto [time, change] = changes_.top();
            while (at_ < time && step_ < peaks_.size()) {
                const Timestamp end = std::min(time, edges_[step_ + 1]);
                run_seconds_[step_] += level_ * (end - at_);
                peaks_[step_] = std::max(peaks_[step_], level_);
                at_ = end;
                step_ += end == edges_[step_ + 1] ? 1 : 0;
            }
            level_ += change;
        }
    }

    const std::vector<Timestamp>& edges_;
    std::priority_queue<Change, std::vector<Change>, std::greater<>> changes_;
    Timestamp at_;
    std::size_t step_ = 0;
    int level_ = 0;
    std::vector<int> peaks_;
    std::vector<double> run_seconds_;
};

} // namespace

std::string hour_name(int hour) {
    return std::to_string(100 + hour).substr(1) + ":00";
}

const std::vector<Survey::DeviceMeans>& Survey::device_means() {
    if (!device_means_) {
        device_means_.emplace();
        for (const Directory::DeviceEntry& device : sources_.directory.devices) {
            if (selection_.has_device(device.id)) {
                const auto readings = sources_.readings(DeviceId{device.id}, from_, to_, steps_.step_s);
                device_means_->push_back({device.name, mean_readings(readings, steps_.edges)});
            }
        }
    }
    return *device_means_;
}

void Survey::leave_gaps(Graph& graph) {
    for (std::size_t step = 0; step < steps_.size(); ++step) {
        const auto has_runs = [step](const Series& series) { return series.values[step] > 0; };
        const auto has_reading = [step](const DeviceMeans& device) { return device.steps[step].samples > 0; };
        if (std::ranges::none_of(graph.series, has_runs) &&
            std::ranges::none_of(device_means(), has_reading)) {
            for (Series& series : graph.series) {
                series.values[step].reset();
            }
        }
    }
}

void Survey::fill_readings(Graph& graph, std::optional<double> Reading::* figure) {
    for (const DeviceMeans& device : device_means()) {
        Series series{device.label};
        for (const Reading& mean : device.steps) {
            series.values.push_back(mean.*figure);
        }
        if (std::ranges::any_of(series.values, &std::optional<double>::has_value)) {
            graph.series.push_back(std::move(series));
        }
    }
}

void Survey::fill_runs_at_once(Graph& graph) {
    Occupancy occupancy(steps_.edges);
    const auto add = [&](const RunFact& fact) {
        if (fact.device != 0 && fact.length_s() > 0) {
            occupancy.add(fact);
        }
    };
    each_run(add, sources_.history.longest_s());
    graph.series = occupancy.finish();
    leave_gaps(graph);
}

void Survey::fill_queue_wait(Graph& graph) const {
    graph.series = {{"Median"}, {"95th percentile"}};
    std::vector<float> waits;
    const auto close_steps_before = [&](std::size_t step) {
        while (graph.runs.size() < step) {
            graph.runs.push_back(std::ssize(waits));
            graph.series[0].values.push_back(percentile(waits, 0.5));
            graph.series[1].values.push_back(percentile(waits, 0.95));
            waits.clear();
        }
    };
    StepCursor cursor(steps_.edges);
    each_own_run([&](const RunFact& fact) {
        if (is_known(fact.queue_s)) {
            close_steps_before(cursor.reach(fact.started));
            waits.push_back(fact.queue_s);
        }
    });
    close_steps_before(steps_.size());
}

void Survey::fill_runs(Graph& graph) {
    const std::vector<std::optional<double>> zeros(steps_.size(), 0.0);
    graph.series = {{"Succeeded", zeros}, {"Did not succeed", zeros}};
    StepCursor cursor(steps_.edges);
    each_own_run([&](const RunFact& fact) {
        ++*graph.series[fact.outcome == Outcome::ok ? 0 : 1].values[cursor.reach(fact.started)];
    });
    leave_gaps(graph);
}

void Survey::fill_week(Graph& graph) const {
    std::array<std::int64_t, 168> counts{};
    each_own_run([&](const RunFact& fact) { ++counts[sources_.clock.hour_of_week(fact.started)]; });
    std::array<bool, 168> is_recorded{};
    for (const Directory::DeviceEntry& device : sources_.directory.devices) {
        if (selection_.has_device(device.id) && std::ranges::count(is_recorded, false) > 0) {
            for (const Reading& reading : sources_.readings(DeviceId{device.id}, from_, to_, quarter_s)) {
                is_recorded[sources_.clock.hour_of_week(reading.time)] = true;
            }
        }
    }
    for (int hour = 0; hour < 168; ++hour) {
        if (hour < 24) {
            graph.places.push_back(hour_name(hour));
        }
        if (hour % 24 == 0) {
            graph.series.push_back({std::string(weekday_names.at(hour / 24))});
        }
        graph.series.back().values.push_back(
            counts[hour] > 0 || is_recorded[hour] ? std::optional<double>(counts[hour]) : std::nullopt);
    }
}

} // namespace warproom
