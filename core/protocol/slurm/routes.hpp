#pragma once

// Pools that borrow GPUs from a Slurm cluster.

#include "core/lab/slurm/records.hpp"
#include "core/protocol/routes/replies.hpp"

#include <string_view>
#include <vector>

namespace warproom {

std::string to_string(SlurmState value);

namespace api {

struct SlurmStatus {
    std::optional<std::string> problem; ///< why the hub cannot use Slurm now
    std::vector<SlurmPool> pools;
    std::vector<SlurmJob> jobs; ///< the live ones and the newest 100, oldest first
};
struct GetSlurm {
    static constexpr std::string_view route = "GET /v1/slurm";
    using Reply = SlurmStatus;
};
/// Makes the pool if there is none of this name. Jobs that have been submitted stay as they are.
struct SaveSlurmPool {
    static constexpr std::string_view route = "POST /v1/slurm/pools";
    using Reply = SlurmPool;
    std::string name;
    SlurmSettings settings;
};
/// The pool stays, and borrows no more. Its jobs drain.
struct RemoveSlurmPool {
    static constexpr std::string_view route = "DELETE /v1/slurm/pools/{id}";
    using Reply = Done;
    PoolId id{};
};
/// Its runs finish first.
struct ReleaseSlurmJob {
    static constexpr std::string_view route = "POST /v1/slurm/jobs/{id}/release";
    using Reply = Done;
    SlurmJobId id{};
};

} // namespace api
} // namespace warproom
