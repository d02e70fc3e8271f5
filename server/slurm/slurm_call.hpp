#pragma once

#include "server/slurm/commands.hpp"

namespace warproom::slurm {

/// One of Slurm's commands, running beside the hub. No member waits for it, and it dies with the hub.
class SlurmCall {
public:
    /// Throws Failure.
    SlurmCall(const Site& site, const Request& request);

    /// Empty while it runs. One that has outlasted the site's limit is killed.
    std::optional<Captured> answer();

private:
    Descriptor output_;
    Descriptor errors_;
    std::optional<Process> process_;
    std::chrono::steady_clock::time_point deadline_;
    bool timed_out_ = false;
};

} // namespace warproom::slurm
