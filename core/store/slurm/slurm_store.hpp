#pragma once

#include "core/protocol/slurm/routes.hpp"
#include "core/store/store.hpp"

namespace warproom {

/// The pools that borrow from Slurm, their jobs, and each job's join code.
class SlurmStore {
public:
    explicit SlurmStore(Store& store) : store_(store), database_(store.database()) {}

    void save_pool(PoolId pool, const SlurmSettings& settings);
    void remove_pool(PoolId pool);
    std::vector<SlurmPool> pools();
    /// False if the pool has the device already.
    bool lend(PoolId pool, DeviceId device);
    /// The latest device of each model that this pool has been lent.
    std::vector<DeviceDescription> models_lent(const std::string& pool);

    /// On the disk when it returns, so that no job can reach Slurm unrecorded. Gives it an id, and forgets
    /// ended jobs beyond the newest thousand.
    SlurmJobId add_job(const SlurmJob& job, const std::string& secret);
    /// All but its machine. The code of one that has ended works no more.
    void save_job(const SlurmJob& job);
    /// The live ones, and the newest that many; oldest first.
    std::vector<SlurmJob> jobs(int newest = 0);

    /// Empty if the code is no job's, or has been used.
    std::optional<SlurmJobId> job_of_code(const std::string& secret);
    /// Spends its code.
    void join(SlurmJobId job, MachineId machine);
    /// Those that are still in the lab, though their jobs have ended.
    std::vector<MachineId> leftover_machines();

private:
    Store& store_;
    Database& database_;
};

} // namespace warproom
