#include "core/lab/slurm/rules.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/pool_rules.hpp"

#include <algorithm>
#include <map>

namespace warproom {
namespace {

using enum SlurmState;

/// Waiting runs learn of a new device within a few seconds; and a node's last report takes a moment.
constexpr double settling_seconds = 5;

void check_word(const char* field, const std::optional<std::string>& word, const std::string& marks = "._-") {
    const auto is_allowed = [&](unsigned char c) {
        return c < 128 && (std::isalnum(c) != 0 || marks.find(static_cast<char>(c)) != std::string::npos);
    };
    if (word && (word->empty() || word->size() > 100 || word->front() == '-' ||
                 !std::ranges::all_of(*word, is_allowed))) {
        throw Failure(Cause::bad_input, std::string(field) +
                                            " must be 1 to 100 letters, digits and the marks " + marks +
                                            ", and not start with '-'.");
    }
}

void check_range(const char* field, int value, int least, int most) {
    if (value < least || value > most) {
        throw Failure(Cause::bad_input, std::string(field) + " must be from " + std::to_string(least) +
                                            " to " + std::to_string(most) + ", not " + std::to_string(value) +
                                            ".");
    }
}

/// Empty for a state in which a job may still run.
std::optional<SlurmState> ending_of(const std::string& state) {
    static const std::map<std::string, SlurmState> endings{
        {"PREEMPTED", preempted}, {"CANCELLED", cancelled},  {"TIMEOUT", timed_out},
        {"DEADLINE", timed_out},  {"COMPLETED", ended},      {"FAILED", failed},
        {"NODE_FAIL", failed},    {"OUT_OF_MEMORY", failed}, {"BOOT_FAIL", failed}};
    const auto found = endings.find(state);
    return found != endings.end() ? std::optional(found->second) : std::nullopt;
}

std::string quote(const Sighting& sighting) {
    const bool has_reason = !sighting.reason.empty() && sighting.reason != "None";
    return "Slurm says " + sighting.state + (has_reason ? " (" + sighting.reason + ")." : ".") +
           (sighting.comment.empty() ? "" : " " + sighting.comment);
}

void follow_node(WatchedJob& watched, double drains_at_s, double now) {
    auto& [job, watch, node] = watched;
    watch.ready = node.is_ready ? now : watch.ready;
    watch.busy = node.runs > 0 ? now : watch.busy;
    if (job.state == starting && node.is_ready) {
        watched.enter(serving, "", now);
        watch.needed = now;
    } else if (job.state == starting && now - watch.since > joining_seconds) {
        watched.enter(failed, "Its node did not become ready. " + node.trouble, now);
    } else if (job.state == serving && now - watch.ready > node_absence_seconds) {
        watched.enter(failed, node.trouble, now);
    } else if (job.state == serving && node.left_s && *node.left_s <= drains_at_s) {
        watched.enter(draining, "Its time limit is near.", now);
    } else if (job.state == draining && now - std::max(watch.busy, watch.since) >= settling_seconds) {
        watched.enter(released, job.reason, now);
    }
}

bool is_kept(const WatchedJob& watched) {
    return watched.job.state < draining;
}

/// A node that is out of touch counts too: it may only be looking for a hub that has restarted.
bool is_on_its_way(const WatchedJob& watched, double now) {
    return watched.job.state < serving ||
           (watched.job.state == serving &&
            (!watched.node.is_ready || now - watched.watch.since < settling_seconds));
}

void release_unneeded(std::span<WatchedJob> jobs, int for_class, const SlurmSettings& settings,
                      const Demand& demand, double now) {
    // A class keeps the jobs that are furthest on.
    for (const SlurmState state : {serving, starting, pending, submitting}) {
        for (WatchedJob& watched : jobs) {
            if (watched.job.state != state) {
                continue;
            }
            if (for_class-- > 0 || watched.node.runs > 0 || demand.waiting > 0) {
                watched.watch.needed = now;
            }
            if (state != submitting && now - watched.watch.needed >= settings.idle_seconds) {
                watched.enter(released,
                              state == serving
                                  ? "It was idle for " + format_duration(settings.idle_seconds) + "."
                                  : "It was no longer needed. " + watched.job.reason,
                              now);
            }
        }
    }
}

} // namespace

void check_slurm_settings(const SlurmSettings& settings) {
    check_word("The partition", settings.partition, "._-,");
    check_word("The account", settings.account);
    check_word("The QOS", settings.qos);
    check_word("The GPU type", settings.gpu_type);
    check_range("The GPUs of a job", settings.gpus, 1, 64);
    check_range("The CPUs of a job", settings.cpus, 1, 1024);
    check_range("The memory of a job, in GiB,", settings.memory_gib.value_or(1), 1, 16384);
    check_range("The time limit, in minutes,", settings.minutes, 1, 7 * 24 * 60);
    check_range("The most jobs at once", settings.most_jobs, 1, 100);
    check_range("The jobs for a class, which count among the most at once,", settings.class_jobs, 0,
                settings.most_jobs);
    check_range("The minutes before a class", settings.lead_minutes, 0, 24 * 60);
    check_range("The seconds of queueing", settings.queue_seconds, 0, 24 * 3600);
    check_range("The idle seconds", settings.idle_seconds, 5, 24 * 3600);
}

bool is_class_near(PoolId pool, std::span<const Assignment> timetable, MinuteOfWeek now, int lead_minutes) {
    constexpr int day = 24 * 60;
    constexpr int week = 7 * day;
    return std::ranges::any_of(timetable, [&](const Assignment& entry) {
        if (entry.pool != pool || !entry.weekly) {
            return false;
        }
        const int ahead =
            (entry.weekly->weekday - now.weekday) * day + entry.weekly->from_minute - now.minute;
        return covers(*entry.weekly, now) || (ahead + week) % week <= lead_minutes;
    });
}

bool needs_cancelling(const Sighting& sighting) {
    return !ending_of(sighting.state) && sighting.state != "COMPLETING";
}

void WatchedJob::enter(SlurmState state, std::string reason, double now) {
    watch.since = state != job.state ? now : watch.since;
    job.state = state;
    job.reason = std::move(reason);
}

void follow_slurm(WatchedJob& watched, const Sighting* sighting, double now) {
    SlurmJob& job = watched.job;
    if (sighting == nullptr) {
        if (job.state != submitting) {
            watched.enter(ended, "Slurm no longer lists it.", now);
        } else if (now - watched.watch.since > doubt_seconds) {
            watched.enter(failed, "It never reached Slurm. " + job.reason, now);
        }
        return;
    }
    job.slurm_id = sighting->id;
    const std::string& state = sighting->state;
    if (const auto ending = ending_of(state)) {
        watched.enter(*ending, quote(*sighting), now);
    } else if (state == "RUNNING") {
        job.host = sighting->host;
        if (job.state < starting) {
            watched.enter(starting, "Its node is starting.", now);
        }
    } else if (job.state < starting) {
        watched.enter(pending, quote(*sighting), now);
    } else if (state == "SUSPENDED" || state == "PENDING" || state.starts_with("REQUEUE")) {
        // Its runs cannot wait for it, and a second start would find its join code spent.
        watched.enter(preempted, quote(*sighting), now);
    }
}

void let_go(SlurmJob& job, const std::string& reason) {
    if (job.state < draining) {
        job.state = job.state == serving ? draining : released;
        job.reason = reason;
    }
}

double draining_seconds(const SlurmSettings& settings, std::optional<double> run_limit_s) {
    // A run may take its ticket's minute to arrive.
    return std::min(run_limit_s.value_or(600) + 60, settings.minutes * 60 / 2.0);
}

std::optional<std::string> steer(std::span<WatchedJob> jobs, const SlurmSettings& settings,
                                 const Demand& demand, double now) {
    for (WatchedJob& watched : jobs) {
        follow_node(watched, draining_seconds(settings, demand.rules.limits.run_s), now);
    }
    const int for_class = demand.is_class_near ? settings.class_jobs : 0;
    release_unneeded(jobs, for_class, settings, demand, now);

    if (std::ranges::count_if(jobs, [](const WatchedJob& one) { return is_live(one.job.state); }) >=
        settings.most_jobs) {
        return std::nullopt;
    }
    if (std::ranges::count_if(jobs, is_kept) < for_class) {
        return "For a class in the timetable.";
    }
    int coming_slots = 0;
    for (const WatchedJob& watched : jobs) {
        coming_slots += is_on_its_way(watched, now) ? watched.job.gpus * demand.rules.runs_at_once : 0;
    }
    if (demand.waiting > coming_slots && (!demand.has_device || demand.waited_s >= settings.queue_seconds)) {
        return "For the runs in the queue.";
    }
    return std::nullopt;
}

bool is_setback(const SlurmJob& job) {
    return job.state == failed || (job.state != released && !job.machine);
}

double resting_seconds(int setbacks) {
    return setbacks == 0 ? 0 : std::min(60 << std::min(setbacks - 1, 4), 900);
}

} // namespace warproom
