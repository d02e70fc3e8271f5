#pragma once

#include "core/lab/worker_policy.hpp"
#include "core/protocol/data_path.hpp"

namespace warproom::node {

/// Times the runs on one device against their limits, from their workers' pulses. It reads no clock itself.
class RunClocks {
public:
    /// By then its program has given up on it.
    static constexpr std::chrono::seconds longest_silence{8};

    void start(WorkerId worker, const RunLimits& limits, Time now);
    void hear(WorkerId worker, const Pulse& pulse, Time now);
    void stop(WorkerId worker) { runs_.erase(worker); }

    /// Why the run must end, if it must.
    std::optional<EndRun> verdict(WorkerId worker, Time now) const;

private:
    using Seconds = std::chrono::duration<double>;
    struct Clocks {
        RunLimits limits;
        Time started;
        Time heard;
        Time active;
        Pulse pulse;
        Seconds in_kernel{};
    };

    std::map<WorkerId, Clocks> runs_;
};

} // namespace warproom::node
