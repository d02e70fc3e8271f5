#pragma once

#include "core/protocol/json_description.hpp"
#include "core/protocol/slurm/routes.hpp"

// clang-format off
#define WARPROOM_SLURM_RECORDS(RECORD) \
    RECORD(SlurmSettings, (partition, account, qos, gpu_type, gpus, cpus, memory_gib, minutes, most_jobs, \
                           class_jobs, lead_minutes, queue_seconds, idle_seconds)) \
    RECORD(SlurmPool, (id, name, settings)) \
    RECORD(SlurmJob, (id, pool, name, gpus, submitted, machine, slurm_id, state, reason, host, until))

#define WARPROOM_SLURM_REPLIES(RECORD) \
    RECORD(SlurmStatus, (problem, pools, jobs))

#define WARPROOM_SLURM_REQUESTS(REQUEST) \
    REQUEST(GetSlurm, (), "") \
    REQUEST(SaveSlurmPool, (name, settings), "settings") \
    REQUEST(RemoveSlurmPool, (id), "") \
    REQUEST(ReleaseSlurmJob, (id), "")
// clang-format on

namespace warproom {

WARPROOM_SLURM_RECORDS(WARPROOM_DESCRIBE)
namespace api {
WARPROOM_SLURM_REPLIES(WARPROOM_DESCRIBE)
WARPROOM_SLURM_REQUESTS(WARPROOM_DESCRIBE)
} // namespace api
WARPROOM_SLURM_REQUESTS(WARPROOM_DEFAULTS)
template <>
inline constexpr std::string_view defaulted_fields<SlurmSettings> =
    "gpus cpus minutes most_jobs class_jobs lead_minutes queue_seconds idle_seconds";

} // namespace warproom
