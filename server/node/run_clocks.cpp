#include "server/node/run_clocks.hpp"

#include "core/lab/pool_rules.hpp"

#include <algorithm>

namespace warproom::node {

void RunClocks::start(WorkerId worker, const RunLimits& limits, Time now) {
    runs_[worker] = {.limits = limits, .started = now, .heard = now, .active = now};
}

void RunClocks::hear(WorkerId worker, const Pulse& pulse, Time now) {
    const auto found = runs_.find(worker);
    if (found == runs_.end()) {
        return;
    }
    Clocks& run = found->second;
    if (pulse.is_busy && run.pulse.is_busy && pulse.work_done == run.pulse.work_done) {
        // Busy runs take turns on the device, and a kernel is charged for its own turns alone.
        const auto sharing =
            std::ranges::count_if(runs_, [](const auto& each) { return each.second.pulse.is_busy; });
        run.in_kernel += Seconds(now - run.heard) / static_cast<double>(sharing);
    } else {
        run.in_kernel = {};
    }
    if (pulse.is_busy || run.pulse.is_busy || pulse.calls != run.pulse.calls) {
        run.active = now;
    }
    run.heard = now;
    run.pulse = pulse;
}

std::optional<EndRun> RunClocks::verdict(WorkerId worker, Time now) const {
    const auto found = runs_.find(worker);
    if (found == runs_.end()) {
        return std::nullopt;
    }
    const Clocks& run = found->second;
    const auto is_past = [](std::optional<double> limit, Seconds time) {
        return limit && time.count() >= *limit;
    };
    const auto ended = [](const char* cause, std::optional<double> limit, const char* remedy) {
        return EndRun{Outcome::time_limit, std::string("The run was ended, as ") + cause + " for " +
                                               format_duration(*limit) + ", which is the lab's limit. " +
                                               remedy};
    };
    if (now - run.heard >= longest_silence) {
        return EndRun{Outcome::lab_failure, "The run's worker stopped answering."};
    }
    if (is_past(run.limits.kernel_s, run.in_kernel)) {
        return ended("one kernel had run", run.limits.kernel_s,
                     "Look for a loop that never ends, or divide the work among several launches.");
    }
    if (is_past(run.limits.run_s, now - run.started)) {
        return ended("it had held its device", run.limits.run_s,
                     "Use a smaller problem, or ask your instructor for more time.");
    }
    if (is_past(run.limits.idle_s, run.heard - run.active)) {
        return ended("it had left its device idle", run.limits.idle_s,
                     "Read input and do long CPU work before the first CUDA or OpenCL call.");
    }
    return std::nullopt;
}

} // namespace warproom::node
