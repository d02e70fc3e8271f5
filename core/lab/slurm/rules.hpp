#pragma once

// When a pool asks Slurm for a job, and when it lets one go. No I/O; `now` is seconds on any steady clock.

#include "core/lab/slurm/records.hpp"
#include "core/lab/timetable.hpp"

#include <span>

namespace warproom {

/// Throws Failure (bad_input). What passes is safe as the value of one of sbatch's options.
void check_slurm_settings(const SlurmSettings& settings);

/// Whether the timetable gives the pool to anyone now, or within so many minutes.
bool is_class_near(PoolId pool, std::span<const Assignment> timetable, MinuteOfWeek now, int lead_minutes);

/// A job as Slurm lists it.
struct Sighting {
    std::int64_t id = 0;
    std::string name;
    std::string state; ///< "PENDING"
    std::optional<double> left_s;
    std::optional<Timestamp> start;
    std::string host;
    std::string reason;
    std::string comment; ///< where a job's script leaves the last words of a node that failed
};

/// Whether it holds GPUs or may yet get some, so that cancelling it would change something.
bool needs_cancelling(const Sighting& sighting);

/// What the hub remembers of a live job, from `since` on.
struct JobWatch {
    double since = 0; ///< in this state
    double needed = since;
    double busy = since;
    double ready = since;
};

/// What the hub sees of a job's node now.
struct NodeView {
    bool is_ready = false;
    std::string trouble; ///< why it is not
    int runs = 0;
    std::optional<double> left_s; ///< until its job's time limit
};

struct WatchedJob {
    SlurmJob job;
    JobWatch watch;
    NodeView node;

    void enter(SlurmState state, std::string reason, double now);
};

/// A submission with no answer is given up when Slurm still does not list it after this long.
inline constexpr double doubt_seconds = 60;
inline constexpr double joining_seconds = 180;
inline constexpr double node_absence_seconds = 60;

/// Takes in a listing that was asked for after sbatch had ended. `sighting` is null if the job is not in it.
void follow_slurm(WatchedJob& watched, const Sighting* sighting, double now);

/// A job that serves finishes its runs first.
void let_go(SlurmJob& job, const std::string& reason);

/// How long before its time limit a job takes no more runs.
double draining_seconds(const SlurmSettings& settings, std::optional<double> run_limit_s);

struct Demand {
    int waiting = 0;     ///< runs that a further device would help
    double waited_s = 0; ///< since none were waiting
    bool has_device = false;
    bool is_class_near = false;
    PoolRules rules;
};

/// Moves one pool's live jobs on. Returns why it wants one more, if it does.
std::optional<std::string> steer(std::span<WatchedJob> jobs, const SlurmSettings& settings,
                                 const Demand& demand, double now);

/// Whether another job would probably end as this one has.
bool is_setback(const SlurmJob& job);
/// How long a pool asks for nothing, after so many setbacks in a row.
double resting_seconds(int setbacks);

} // namespace warproom
