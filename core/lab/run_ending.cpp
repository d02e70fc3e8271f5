#include "core/lab/run_ending.hpp"

#include "core/lab/naming.hpp"

#include <cmath>

namespace warproom {
namespace {

/// The heavier account of a run's end is believed; a cause outweighs its effects.
int weight(Outcome outcome, Witness witness) {
    const bool from_node = witness == Witness::node;
    switch (outcome) {
    case Outcome::gpu_fault:
        // It may end the worker, which the other witness then takes for a failure of the lab.
        return from_node ? 9 : 7;
    case Outcome::time_limit:
    case Outcome::memory_limit:
        return from_node ? 8 : 4;
    case Outcome::lab_failure:
        return from_node ? 6 : 5;
    case Outcome::cancelled:
        return from_node ? 3 : 2;
    default:
        // The launcher saw the process end. The node saw only a connection close.
        return from_node ? 1 : 2;
    }
}

template <class T>
std::optional<T> either(const std::optional<T>& better, const std::optional<T>& other) {
    return better ? better : other;
}

RunReport merge(const RunReport& launcher, const RunReport& node) {
    const bool believe_node =
        weight(node.outcome, Witness::node) > weight(launcher.outcome, Witness::launcher);
    const RunReport& believed = believe_node ? node : launcher;
    const RunReport& other = believe_node ? launcher : node;
    // A program can still be killed after its library has told the worker an exit status.
    const bool killed = launcher.outcome == Outcome::crashed || launcher.outcome == Outcome::cancelled ||
                        launcher.outcome == Outcome::time_limit;
    return {
        .outcome = believed.outcome,
        .exit_code = killed ? launcher.exit_code : either(launcher.exit_code, node.exit_code),
        .detail =
            believed.detail.empty() && other.outcome == believed.outcome ? other.detail : believed.detail,
        .wall_s = either(launcher.wall_s, node.wall_s),
        .queue_s = either(node.queue_s, launcher.queue_s),
        .forwarding_s = either(launcher.forwarding_s, node.forwarding_s),
        .gpu_s = either(node.gpu_s, launcher.gpu_s),
        .calls = either(node.calls, launcher.calls),
        .round_trips = either(launcher.round_trips, node.round_trips),
        .bytes_in = either(node.bytes_in, launcher.bytes_in),
        .bytes_out = either(node.bytes_out, launcher.bytes_out),
    };
}

RunReport lab_failure(const std::string& detail) {
    return {.outcome = Outcome::lab_failure, .detail = detail};
}

} // namespace

std::optional<RunReport> merge_reports(const Testimony& testimony) {
    std::optional<RunReport> node = testimony.node;
    if (node && node->queue_s) {
        *node->queue_s += testimony.queue_s.value_or(0);
    }
    if (node && node->wall_s) {
        *node->wall_s += testimony.queue_s.value_or(0);
    }
    std::optional<RunReport> report = testimony.launcher && node
                                          ? merge(*testimony.launcher, *node)
                                          : either(either(testimony.launcher, node), testimony.hub);
    if (!report) {
        return std::nullopt;
    }
    report->queue_s = either(report->queue_s, testimony.queue_s);
    // Any other outcome came before the order did.
    const Outcome outcome = report->outcome;
    if (testimony.end_reason &&
        (outcome == Outcome::cancelled || outcome == Outcome::crashed || outcome == Outcome::lab_failure)) {
        report->outcome = Outcome::cancelled;
        report->detail = *testimony.end_reason;
    }
    return report;
}

RunReport tidy_report(RunReport report) {
    report.detail = plain_text(report.detail, 1000);
    for (auto* seconds : {&report.wall_s, &report.queue_s, &report.forwarding_s, &report.gpu_s}) {
        if (*seconds && !(std::isfinite(**seconds) && **seconds >= 0)) {
            seconds->reset();
        }
    }
    return report;
}

std::optional<RunReport> give_up(const RunWatch& watch, const std::string& server, bool server_online,
                                 double now) {
    if (now < watch.spared_until) {
        return std::nullopt;
    }
    if (!server_online) {
        return lab_failure("The GPU server '" + server + "' went offline during the run.");
    }
    if (now <= watch.last_named.value_or(watch.ticket_expires) + silence_seconds) {
        return std::nullopt;
    }
    return lab_failure(
        watch.last_named
            ? "The GPU server '" + server + "' no longer knows the run; its node may have restarted."
            : "The ticket expired unused: the program never reached the GPU server '" + server + "'.");
}

} // namespace warproom
