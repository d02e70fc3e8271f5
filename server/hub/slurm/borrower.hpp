#pragma once

#include "core/store/slurm/slurm_store.hpp"
#include "server/hub/hub_part.hpp"
#include "server/hub/slurm/slurm_link.hpp"

namespace warproom {

/// Carries out the rules of core/lab/slurm: shows them the lab and Slurm, and does what they decide.
/// The store holds all that must outlast a restart.
class Borrower {
public:
    explicit Borrower(HubCore core);

    /// Every second, and after a change to the store.
    void tick();
    /// It forgets its setbacks, and so tries again at once.
    void start_afresh(PoolId pool) { progress_.erase(pool); }
    std::optional<std::string> problem();

private:
    struct Progress {
        std::optional<double> queue_since;
        int setbacks = 0;
        double rests_until = 0;
        std::string setback;
        std::optional<std::vector<DeviceDescription>> lent;
    };
    using Jobs = std::vector<WatchedJob>;

    Jobs watch(const std::vector<SlurmJob>& live, const std::vector<Device>& devices);
    NodeView view_node(const SlurmJob& job, const std::vector<Device>& devices) const;
    void hear_slurm(Jobs& jobs);
    Demand demand_on(const Pool& pool, const SlurmSettings& settings, const std::vector<Device>& devices);
    void settle(WatchedJob& watched, const std::optional<PoolId>& pool);
    void lend_devices(const SlurmJob& job, const std::optional<PoolId>& pool,
                      const std::vector<Device>& devices);
    void submit(const SlurmPool& pool, const std::string& why);
    void publish_prospects();

    HubCore core_;
    SlurmStore store_;
    SlurmLink link_;
    std::map<SlurmJobId, WatchedJob> watched_; ///< the live jobs, as they were last stored
    std::map<PoolId, Progress> progress_;
    bool has_had_jobs_;
    bool may_have_leftovers_ = true;
};

} // namespace warproom
