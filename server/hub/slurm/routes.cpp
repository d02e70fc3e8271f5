#include "core/lab/naming.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/slurm/borrower.hpp"

#include <algorithm>

namespace warproom {
namespace {

std::string describe(const SlurmSettings& settings) {
    return std::to_string(settings.most_jobs) + " jobs at most, of " + std::to_string(settings.gpus) +
           " GPUs for " + std::to_string(settings.minutes) + " min, partition " +
           settings.partition.value_or("(default)") + ", account " + settings.account.value_or("(default)");
}

class Slurm : public HubPart {
public:
    explicit Slurm(const HubCore& core) : core_(core), store_(core.store), borrower_(core) {}

    std::vector<PartRoute> routes() override {
        return {route_to<api::GetSlurm>(*this, Least::instructor),
                route_to<api::SaveSlurmPool>(*this, Least::admin),
                route_to<api::RemoveSlurmPool>(*this, Least::admin),
                route_to<api::ReleaseSlurmJob>(*this, Least::admin)};
    }

    void tick() override { borrower_.tick(); }

    api::SlurmStatus handle(const api::GetSlurm&, const Caller&) {
        return {borrower_.problem(), store_.pools(), store_.jobs(100)};
    }

    SlurmPool handle(const api::SaveSlurmPool& request, const Caller& caller) {
        check_pool_name(request.name);
        check_slurm_settings(request.settings);
        if (core_.embedded) {
            throw Failure(Cause::conflict, "The embedded lab listens on this machine alone, so no node of a "
                                           "cluster could join it. Set up a hub; see docs/lab-setup.md.");
        }
        Pool pool;
        audited(core_.store, caller, "slurm.set", [&] {
            const std::vector<Pool> pools = core_.store.pools();
            const auto found = std::ranges::find(pools, folded(request.name),
                                                 [](const Pool& one) { return folded(one.name); });
            pool = found != pools.end() ? *found : core_.store.save_pool(request.name, {});
            store_.save_pool(pool.id, request.settings);
            return pool.name + ": " + describe(request.settings);
        });
        borrower_.start_afresh(pool.id);
        follow_change();
        return {pool.id, pool.name, request.settings};
    }

    api::Done handle(const api::RemoveSlurmPool& request, const Caller& caller) {
        const std::vector<SlurmPool> pools = store_.pools();
        const auto found = std::ranges::find(pools, request.id, &SlurmPool::id);
        if (found == pools.end()) {
            throw Failure(Cause::not_found,
                          "No pool with the id " + std::to_string(number(request.id)) +
                              " borrows from Slurm. `warproom slurm list` shows those that do.");
        }
        audited(core_.store, caller, "slurm.remove", [&] {
            store_.remove_pool(request.id);
            return found->name;
        });
        follow_change();
        return {};
    }

    api::Done handle(const api::ReleaseSlurmJob& request, const Caller& caller) {
        std::vector<SlurmJob> live = store_.jobs();
        const auto job = std::ranges::find(live, request.id, &SlurmJob::id);
        if (job == live.end()) {
            throw Failure(Cause::not_found, "No job with the id " + std::to_string(number(request.id)) +
                                                " is pending or running. `warproom slurm jobs` shows them.");
        }
        audited(core_.store, caller, "slurm.release", [&] {
            let_go(*job, caller.person->login + " released it.");
            job->until = is_live(job->state) ? job->until : time_now();
            store_.save_job(*job);
            return job->name + ", of pool " + job->pool;
        });
        follow_change();
        return {};
    }

private:
    void follow_change() {
        borrower_.tick();
        core_.announce(api::Change::lab);
    }

    HubCore core_;
    SlurmStore store_;
    Borrower borrower_;
};

} // namespace

std::unique_ptr<HubPart> make_slurm(const HubCore& core) {
    return std::make_unique<Slurm>(core);
}

} // namespace warproom
