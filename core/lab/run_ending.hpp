#pragma once

// When a run is over, and how it went.

#include "core/lab/run_report.hpp"

namespace warproom {

enum class Witness { launcher, node, hub };

/// The first report of each witness. Holding them apart makes the result independent of their order.
struct Testimony {
    std::optional<RunReport> launcher;
    std::optional<RunReport> node;
    std::optional<RunReport> hub;          ///< its guess when it gave up; any true report replaces it
    std::optional<double> queue_s;         ///< in the hub's queue, of which the node knows nothing
    std::optional<std::string> end_reason; ///< if someone ended it
};

/// Empty while nobody has reported.
std::optional<RunReport> merge_reports(const Testimony& testimony);

/// A report fit to keep: its detail is plain text, and an impossible figure has become unknown.
RunReport tidy_report(RunReport report);

/// A machine is offline, and a run that its node no longer names is lost, after this long.
inline constexpr double silence_seconds = 8;

/// What the hub knows of a run that nobody has reported. Times are seconds on any steady clock.
struct RunWatch {
    double ticket_expires = 0;
    std::optional<double> last_named; ///< in a heartbeat of its node
    double spared_until = 0;          ///< gives nodes time to find a hub that has restarted
};

/// The hub's own report, once no other can be expected.
std::optional<RunReport> give_up(const RunWatch& watch, const std::string& server, bool server_online,
                                 double now);

} // namespace warproom
