#pragma once

// Plays a script on shared GPUs, without running anything. Who gets a slot and a worker is decided by the
// hub's and the node's own code; only the hardware is modelled.

#include "core/statistics/planning/script.hpp"

#include <stop_token>

namespace warproom::planning {

/// A GPU server, with one GPU and a link of its own. The defaults were measured on an 80 GB H100.
struct Server {
    int runs_at_once = PoolRules().runs_at_once;
    std::uint64_t memory_bytes = std::uint64_t{80} << 30;
    std::optional<std::uint64_t> budget_bytes; ///< for idle workers; empty for the node's default
    std::uint64_t worker_bytes = std::uint64_t{262} << 20;
    double worker_start_s = 0.185; ///< the driver starts one at a time
};

struct Forecast {
    int gpus = 0;
    std::size_t runs = 0;
    double lesson_s = 0;    ///< until the last run has ended
    double mean_run_s = 0;  ///< from a program's start to its end, with every wait
    double mean_wait_s = 0; ///< for a slot and a worker
    double p95_wait_s = 0;
    double longest_wait_s = 0;
    double slowdown =
        0; ///< of all runs together against a GPU each: 0.05 is 5% slower, and under 0 is faster
    double slowdown_with_compiling = 0;
    double gpu_busy = 0; ///< 0 to 1
};

/// Throws Failure (bad_input). Once asked to stop, it soon returns a forecast that means nothing.
Forecast replay(const Script& script, const Server& server, int gpus, const std::stop_token& stop = {});

} // namespace warproom::planning
