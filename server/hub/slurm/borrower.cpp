#include "server/hub/slurm/borrower.hpp"

#include "core/lab/naming.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/protocol/secret.hpp"
#include "server/hub/admissions.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"
#include "server/hub/machines.hpp"

#include <algorithm>
#include <cmath>

namespace warproom {
namespace {

using enum SlurmState;

/// Several labs may share a Unix user, and each must leave the others' jobs alone.
std::string job_prefix(Store& store) {
    const std::string tag = store.setting("slurm_tag").value_or(random_secret().substr(0, 8));
    store.save_setting("slurm_tag", tag);
    return "warproom-" + tag + "-";
}

/// A pool's name may be saved again in other letter cases.
bool is_for(const SlurmJob& job, const SlurmPool& pool) {
    return folded(job.pool) == folded(pool.name);
}

std::string describe(const SlurmJob& job) {
    return (job.slurm_id ? "Slurm job " + std::to_string(*job.slurm_id) : "A Slurm job") + " for pool " +
           job.pool + ": " + to_string(job.state) + "." + (job.reason.empty() ? "" : " " + job.reason);
}

void take_receipt(WatchedJob& watched, const slurm::Receipt& receipt) {
    watched.job.slurm_id = receipt.id;
    watched.watch.since = steady_now();
    if (receipt.id) {
        watched.enter(pending, watched.job.reason, steady_now());
    } else {
        watched.enter(receipt.is_refusal ? refused : submitting, receipt.complaint, steady_now());
    }
}

void take_sighting(WatchedJob& watched, const Sighting* sighting) {
    follow_slurm(watched, sighting, steady_now());
    SlurmJob& job = watched.job;
    if (sighting == nullptr) {
        return;
    }
    const std::optional<Timestamp> until = job.state == pending ? sighting->start
                                           : sighting->left_s ? std::optional(time_now() + *sighting->left_s)
                                                              : std::nullopt;
    // Each listing gives a slightly different time, which is no news.
    if (!until || !job.until || std::abs(*until - *job.until) > 5) {
        job.until = until;
    }
}

} // namespace

Borrower::Borrower(HubCore core)
    : core_(std::move(core)), store_(core_.store),
      link_(Home::current().settings_folder() / "slurm.toml", job_prefix(core_.store)),
      has_had_jobs_(!store_.jobs(1).empty()) {
    link_.read_site();
    publish_prospects();
}

std::optional<std::string> Borrower::problem() {
    link_.read_site();
    return link_.problem();
}

NodeView Borrower::view_node(const SlurmJob& job, const std::vector<Device>& devices) const {
    NodeView node;
    if (job.until && job.state >= starting) {
        node.left_s = *job.until - time_now();
    }
    if (!job.machine) {
        const HubAddress& hub = core_.machines.address();
        node.trouble = "Check that the cluster's nodes can reach the hub at " + hub.host + ", port " +
                       std::to_string(hub.port) + ".";
        return node;
    }
    node.trouble =
        "Its node is offline. " + core_.fleet.find(*job.machine)->machine.offline_reason.value_or("");
    for (const Device& device : devices) {
        if (device.machine == job.machine) {
            node.runs += device.running;
            node.is_ready = node.is_ready || (device.online && !device.problem);
            node.trouble = device.problem.value_or(node.trouble);
        }
    }
    return node;
}

Borrower::Jobs Borrower::watch(const std::vector<SlurmJob>& live, const std::vector<Device>& devices) {
    Jobs jobs;
    std::map<SlurmJobId, WatchedJob> known;
    for (const SlurmJob& job : live) {
        const auto before = watched_.find(job.id);
        const JobWatch watch = before != watched_.end() && before->second.job.state == job.state
                                   ? before->second.watch
                                   : JobWatch{steady_now()};
        known[job.id] = jobs.emplace_back(job, watch, view_node(job, devices));
    }
    // A route has released one.
    if (std::ranges::any_of(watched_, [&](const auto& entry) { return !known.contains(entry.first); })) {
        link_.unsettle();
        may_have_leftovers_ = true;
    }
    watched_ = std::move(known);
    return jobs;
}

void Borrower::hear_slurm(Jobs& jobs) {
    const SlurmLink::News news = link_.news();
    if (const auto* submitted = std::get_if<SlurmLink::Submitted>(&news)) {
        for (WatchedJob& watched : jobs) {
            if (watched.job.name == submitted->job_name) {
                take_receipt(watched, submitted->receipt);
            }
        }
    } else if (const auto* listed = std::get_if<SlurmLink::Listed>(&news)) {
        std::set<std::string> live_names;
        for (WatchedJob& watched : jobs) {
            const auto found = std::ranges::find(*listed, watched.job.name, &Sighting::name);
            take_sighting(watched, found != listed->end() ? &*found : nullptr);
            if (is_live(watched.job.state)) {
                live_names.insert(watched.job.name);
            }
        }
        link_.keep_only(*listed, live_names);
    }
}

Demand Borrower::demand_on(const Pool& pool, const SlurmSettings& settings,
                           const std::vector<Device>& devices) {
    Demand demand{.waiting = core_.admissions.waiting_for(pool.id), .rules = pool.rules};
    std::optional<double>& since = progress_[pool.id].queue_since;
    since = demand.waiting > 0 ? std::optional(since.value_or(steady_now())) : std::nullopt;
    demand.waited_s = steady_now() - since.value_or(steady_now());
    demand.has_device = std::ranges::any_of(devices, [&](const Device& device) {
        return takes_runs(device) && std::ranges::count(pool.devices, device.id) != 0;
    });
    const MinuteOfWeek now = minute_of_week(time_now(), core_.assignments.time_zone());
    for (const int weekday : {now.weekday, now.weekday % 7 + 1}) {
        demand.is_class_near |=
            is_class_near(pool.id, core_.store.timetable(weekday), now, settings.lead_minutes);
    }
    return demand;
}

void Borrower::settle(WatchedJob& watched, const std::optional<PoolId>& pool) {
    SlurmJob& job = watched.job;
    const SlurmJob before = watched_.at(job.id).job;
    if (!is_live(job.state)) {
        job.until = time_now();
    }
    if (job != before) {
        store_.save_job(job);
        core_.announce(api::Change::lab);
    }
    watched_.at(job.id) = watched;
    if (job.state == before.state) {
        return;
    }
    log_info(describe(job));
    if (pool && job.state == serving) {
        progress_[*pool] = {};
    }
    if (!is_live(job.state)) {
        watched_.erase(job.id);
        link_.unsettle();
        may_have_leftovers_ = true;
    }
    if (pool && !is_live(job.state) && is_setback(job)) {
        Progress& progress = progress_[*pool];
        progress.rests_until = steady_now() + resting_seconds(++progress.setbacks);
        progress.setback = describe(job);
    }
}

/// Again at each tick, as an admin may have saved the pool with an older list of devices.
void Borrower::lend_devices(const SlurmJob& job, const std::optional<PoolId>& pool,
                            const std::vector<Device>& devices) {
    for (const Device& device : devices) {
        if (device.machine != job.machine) {
            continue;
        }
        if (job.state == draining && !device.draining) {
            core_.store.set_draining(device.id, true);
            core_.announce(api::Change::lab);
        } else if (job.state == serving && store_.lend(pool.value(), device.id)) {
            core_.announce(api::Change::lab);
        }
    }
}

void Borrower::submit(const SlurmPool& pool, const std::string& why) {
    const std::string secret = random_secret();
    SlurmJob job{.pool = pool.name,
                 .name = link_.new_job_name(),
                 .gpus = pool.settings.gpus,
                 .submitted = time_now(),
                 .reason = why};
    job.id = store_.add_job(job, secret);
    has_had_jobs_ = true;
    watched_[job.id] = {job, {steady_now()}};
    log_info(describe(job));
    link_.submit(job.name, pool.settings, format_invitation({core_.machines.address(), secret}));
    core_.announce(api::Change::lab);
}

void Borrower::publish_prospects() {
    std::vector<Prospect> prospects;
    for (const SlurmPool& pool : store_.pools()) {
        Progress& progress = progress_[pool.id];
        if (!progress.lent) {
            progress.lent = store_.models_lent(pool.name);
        }
        const int each = link_.device() == DeviceKind::cpu ? 1 : pool.settings.gpus;
        Prospect prospect{pool.id, link_.device(), *progress.lent, each * pool.settings.most_jobs};
        for (const auto& [id, watched] : watched_) {
            if (is_for(watched.job, pool) && watched.job.state == serving) {
                prospect.further_devices = std::max(0, prospect.further_devices - each);
            } else if (is_for(watched.job, pool) && watched.job.state < serving && !prospect.news) {
                prospect.news = describe(watched.job);
            }
        }
        if (!prospect.news) {
            prospect.problem = steady_now() < progress.rests_until ? progress.setback : link_.problem();
        }
        prospects.push_back(std::move(prospect));
    }
    core_.pools.set_prospects(std::move(prospects));
}

void Borrower::tick() {
    const std::vector<SlurmPool> borrowing = store_.pools();
    if (borrowing.empty() && !(has_had_jobs_ && (link_.is_unsettled() || !watched_.empty()))) {
        core_.pools.set_prospects({});
        return;
    }
    const std::optional<std::string> problem_before = link_.problem();
    link_.read_site();
    const std::vector<Pool> pools = core_.store.pools();
    std::vector<Device> devices = core_.pools.devices(pools);
    core_.run_book.count_running(devices);
    Jobs rest = watch(store_.jobs(), devices);
    hear_slurm(rest);

    const auto carry_out = [&](std::span<WatchedJob> jobs, std::optional<PoolId> pool) {
        for (WatchedJob& watched : jobs) {
            settle(watched, pool);
            lend_devices(watched.job, pool, devices);
        }
    };
    std::vector<std::pair<const SlurmPool*, std::string>> wishes;
    for (const SlurmPool& pool : borrowing) {
        const auto is_own = [&](const WatchedJob& watched) { return is_for(watched.job, pool); };
        Jobs own;
        std::ranges::copy_if(rest, std::back_inserter(own), is_own);
        std::erase_if(rest, is_own);
        const Demand demand =
            demand_on(*std::ranges::find(pools, pool.id, &Pool::id), pool.settings, devices);
        if (auto why = steer(own, pool.settings, demand, steady_now())) {
            wishes.emplace_back(&pool, std::move(*why));
        }
        carry_out(own, pool.id);
    }
    for (WatchedJob& watched : rest) {
        let_go(watched.job, "Its pool borrows no more.");
    }
    steer(rest, {}, {}, steady_now());
    carry_out(rest, std::nullopt);

    if (may_have_leftovers_) {
        for (const MachineId machine : store_.leftover_machines()) {
            core_.machines.handle(api::RemoveMachine{machine}, {});
        }
        may_have_leftovers_ = false;
    }
    for (const auto& [pool, why] : wishes) {
        if (link_.can_submit() && steady_now() >= progress_[pool->id].rests_until) {
            submit(*pool, why);
        }
    }
    // A node that comes or goes is ahead of the last listing.
    const bool is_behind = std::ranges::any_of(watched_, [](const auto& entry) {
        const auto& [job, watch, node] = entry.second;
        return node.is_ready ? job.state < starting : job.state >= serving;
    });
    link_.poll(is_behind          ? SlurmLink::Pace::eager
               : watched_.empty() ? SlurmLink::Pace::idle
                                  : SlurmLink::Pace::usual);
    publish_prospects();
    if (link_.problem() != problem_before) {
        core_.announce(api::Change::lab);
    }
}

} // namespace warproom
