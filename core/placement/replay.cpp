#include "core/placement/replay.hpp"

#include "core/placement/placer.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace warproom::placement {
namespace {

/// A device of the trace. Only it knows the true times of its jobs.
class PlayedDevice {
public:
    void add(const TracedJob& job, double seconds, const Demand& demand) {
        const double start_s = jobs_.empty() ? job.arrival_s : jobs_.back().end_s;
        if (!jobs_.empty()) {
            waiting_.add_waiting(demand);
        }
        jobs_.push_back({&job.kernel, demand, start_s, start_s + seconds, seconds});
    }

    double next_end_s() const { return jobs_.empty() ? HUGE_VAL : jobs_.front().end_s; }

    void end_job(Placer& placer, std::size_t model) {
        placer.learn({*jobs_.front().kernel}, model, {.device_s = jobs_.front().seconds});
        jobs_.pop_front();
        if (!jobs_.empty()) {
            waiting_.remove_waiting(jobs_.front().demand);
        }
    }

    Backlog backlog(double now) const {
        Backlog all = waiting_;
        if (!jobs_.empty()) {
            all.add_running(jobs_.front().demand, now - jobs_.front().start_s);
        }
        return all;
    }

private:
    struct Job {
        const std::string* kernel;
        Demand demand;
        double start_s;
        double end_s;
        double seconds;
    };

    std::deque<Job> jobs_;
    Backlog waiting_;
};

} // namespace

Choices replay(const Trace& trace) {
    Placer placer;
    for (const std::string& name : trace.devices) {
        placer.describe_model(name, 1, false);
    }
    std::vector<PlayedDevice> devices(trace.devices.size());
    std::vector<Backlog> backlogs(devices.size());
    Choices choices;
    for (const TracedJob& job : trace.jobs) {
        for (;;) {
            const auto first = std::ranges::min_element(devices, {}, &PlayedDevice::next_end_s);
            if (first->next_end_s() > job.arrival_s) {
                break;
            }
            first->end_job(placer, static_cast<std::size_t>(first - devices.begin()));
        }
        placer.digest();
        std::vector<Option> options;
        for (std::size_t device = 0; device < devices.size(); ++device) {
            if (std::isfinite(job.seconds[device])) {
                backlogs[device] = devices[device].backlog(job.arrival_s);
                options.push_back({static_cast<DeviceId>(device), device, &backlogs[device]});
            }
        }
        const Forecast best = rank(placer.outlook({job.kernel}), options, false).front();
        const auto chosen = static_cast<std::size_t>(best.device);
        devices[chosen].add(job, job.seconds[chosen], best.demand);
        choices.push_back(chosen);
    }
    return choices;
}

Choices choose_knowing_all(const Trace& trace) {
    std::vector<double> free_at(trace.devices.size(), -HUGE_VAL);
    Choices choices;
    for (const TracedJob& job : trace.jobs) {
        const auto end_on = [&](std::size_t device) {
            return std::max(free_at[device], job.arrival_s) + job.seconds[device];
        };
        std::size_t best = 0;
        for (std::size_t device = 1; device < free_at.size(); ++device) {
            best = end_on(device) < end_on(best) ? device : best;
        }
        free_at[best] = end_on(best);
        choices.push_back(best);
    }
    return choices;
}

double mean_response_s(const Trace& trace, const Choices& choices) {
    std::vector<double> free_at(trace.devices.size(), -HUGE_VAL);
    double sum_s = 0;
    for (std::size_t index = 0; index < choices.size(); ++index) {
        const TracedJob& job = trace.jobs[index];
        double& end_s = free_at[choices[index]];
        end_s = std::max(end_s, job.arrival_s) + job.seconds[choices[index]];
        sum_s += end_s - job.arrival_s;
    }
    return sum_s / static_cast<double>(choices.size());
}

} // namespace warproom::placement
