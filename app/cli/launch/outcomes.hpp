#pragma once

// What a launcher makes of how a program ended.

#include "app/cli/exit_status.hpp"
#include "app/cli/launch/child.hpp"

#include <csignal>

namespace warproom::cli {

/// The lab has taken the device away, and the program is to end.
inline bool is_order_to_end(Outcome outcome) {
    return outcome == Outcome::time_limit || outcome == Outcome::cancelled;
}

inline bool is_beyond_exit_status(Outcome outcome) {
    return outcome == Outcome::gpu_fault || outcome == Outcome::lab_failure ||
           outcome == Outcome::memory_limit || is_order_to_end(outcome);
}

/// Empty for an outcome that leaves the program's own status standing.
inline std::optional<int> status_for(Outcome outcome) {
    switch (outcome) {
    case Outcome::lab_failure:
        return exit_not_run;
    case Outcome::time_limit:
        return exit_time_limit;
    case Outcome::cancelled:
        return exit_by_signal(SIGTERM);
    default:
        return std::nullopt;
    }
}

/// A parent knows how its child ended; only the library knows whether the device or the lab was the cause.
inline RunReport complete(RunReport report, const Ending& ending, Outcome cut_short) {
    report.wall_s = ending.wall_s;
    report.exit_code = ending.status.shell_status();
    if (is_beyond_exit_status(report.outcome)) {
        return report;
    }
    if (cut_short != Outcome::ok) {
        report.outcome = cut_short;
    } else if (!ending.status.code) {
        report.outcome = Outcome::crashed;
        report.detail = "The program " + ending.status.describe() + ".";
    } else {
        report.outcome = ending.status.succeeded() ? Outcome::ok : Outcome::failed;
    }
    return report;
}

} // namespace warproom::cli
