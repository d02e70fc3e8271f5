#pragma once

#include "core/lab/ids.hpp"

#include <optional>
#include <string>

namespace warproom {

/// What a pool asks of the cluster, and when. An empty field is left to Slurm.
struct SlurmSettings {
    std::optional<std::string> partition;
    std::optional<std::string> account;
    std::optional<std::string> qos;
    std::optional<std::string> gpu_type;
    int gpus = 1; ///< of each job, as are the next three
    int cpus = 4;
    std::optional<int> memory_gib;
    int minutes = 180;
    int most_jobs = 2;
    int class_jobs = 1; ///< held while the timetable gives the pool to anyone
    int lead_minutes = 10;
    int queue_seconds = 20; ///< how long the queue must last, if the pool has a device already
    int idle_seconds = 300;
};

struct SlurmPool {
    PoolId id{};
    std::string name;
    SlurmSettings settings;
};

enum class SlurmJobId : std::int64_t {};

enum class SlurmState {
    submitting, ///< whether Slurm has it is not known yet
    pending,
    starting, ///< Slurm runs it, and its node is not ready
    serving,
    draining,
    // It has ended:
    released, ///< by the hub
    refused,
    preempted,
    cancelled,
    timed_out,
    failed,
    ended, ///< by itself, or for a reason that Slurm has forgotten
};

inline bool is_live(SlurmState state) {
    return state < SlurmState::released;
}

/// A job of Slurm's, which starts one node.
struct SlurmJob {
    SlurmJobId id{};
    std::string pool;
    std::string name; ///< in Slurm; no other job has it
    int gpus = 0;
    Timestamp submitted = 0;
    std::optional<MachineId> machine;
    std::optional<std::int64_t> slurm_id;
    SlurmState state = SlurmState::submitting;
    std::string reason; ///< sentences, with Slurm's own words where it gave any
    std::optional<std::string> host;
    /// Slurm's estimate of a pending job's start, a running job's time limit, or the end of one that has
    /// ended.
    std::optional<Timestamp> until;

    bool operator==(const SlurmJob&) const = default;
};

} // namespace warproom
