#include "core/store/slurm/slurm_store.hpp"

#include "core/protocol/json.hpp"
#include "core/protocol/secret.hpp"
#include "core/store/database.hpp"

namespace warproom {

void SlurmStore::save_pool(PoolId pool, const SlurmSettings& settings) {
    database_.run("REPLACE INTO slurm_pools VALUES (?, ?)", pool, to_json(settings));
}

void SlurmStore::remove_pool(PoolId pool) {
    database_.run("DELETE FROM slurm_pools WHERE pool = ?", pool);
}

std::vector<SlurmPool> SlurmStore::pools() {
    std::vector<SlurmPool> all;
    database_.each("SELECT id, name, settings FROM slurm_pools JOIN pools ON id = pool ORDER BY id",
                   [&all](Query& row) {
                       all.push_back({row.read<PoolId>(), row.read<std::string>(),
                                      from_json<SlurmSettings>(row.read<std::string>())});
                   });
    return all;
}

bool SlurmStore::lend(PoolId pool, DeviceId device) {
    return database_.run("INSERT OR IGNORE INTO pool_devices VALUES (?, ?)", pool, device) > 0;
}

std::vector<DeviceDescription> SlurmStore::models_lent(const std::string& pool) {
    return database_.all<DeviceDescription>(
        "SELECT key, kind, name, memory_bytes, architecture, processors, double_precision, opencl_platform, "
        "opencl_is_cpu FROM devices WHERE id IN (SELECT max(devices.id) FROM slurm_jobs JOIN devices "
        "USING (machine) WHERE pool = ? COLLATE NOCASE GROUP BY devices.name)",
        pool);
}

SlurmJobId SlurmStore::add_job(const SlurmJob& job, const std::string& secret) {
    SlurmJobId id{};
    store_.atomically([&] {
        id = *database_.one<SlurmJobId>(
            "INSERT INTO slurm_jobs (pool, name, gpus, submitted, state, reason, is_live, code_hash) "
            "VALUES (?, ?, ?, ?, ?, ?, 1, ?) RETURNING id",
            job.pool, job.name, job.gpus, job.submitted, job.state, job.reason, sha256_hex(secret));
        database_.run("DELETE FROM slurm_jobs WHERE id <= ? - 1000 AND NOT is_live", id);
    });
    return id;
}

void SlurmStore::save_job(const SlurmJob& job) {
    database_.run("UPDATE slurm_jobs SET is_live = ?1, code_hash = iif(?1, code_hash, NULL), slurm_id = ?2, "
                  "state = ?3, reason = ?4, host = ?5, until = ?6 WHERE id = ?7",
                  is_live(job.state), job.slurm_id, job.state, job.reason, job.host, job.until, job.id);
}

std::vector<SlurmJob> SlurmStore::jobs(int newest) {
    return database_.all<SlurmJob>(
        "SELECT id, pool, name, gpus, submitted, machine, slurm_id, state, reason, host, until FROM "
        "slurm_jobs "
        "WHERE id IN (SELECT id FROM slurm_jobs WHERE is_live UNION "
        "SELECT * FROM (SELECT id FROM slurm_jobs ORDER BY id DESC LIMIT ?)) ORDER BY id",
        newest);
}

std::optional<SlurmJobId> SlurmStore::job_of_code(const std::string& secret) {
    return database_.one<SlurmJobId>("SELECT id FROM slurm_jobs WHERE code_hash = ?", sha256_hex(secret));
}

void SlurmStore::join(SlurmJobId job, MachineId machine) {
    database_.run("UPDATE slurm_jobs SET machine = ?, code_hash = NULL WHERE id = ?", machine, job);
}

std::vector<MachineId> SlurmStore::leftover_machines() {
    return database_.all<MachineId>("SELECT machine FROM slurm_jobs JOIN machines ON machines.id = machine "
                                    "WHERE NOT is_live AND NOT removed");
}

} // namespace warproom
