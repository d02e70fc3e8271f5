#include "server/hub/hub.hpp"

#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <algorithm>
#include <set>

namespace warproom {
namespace {

/// Leaves what concerns `lab.people`.
void keep_within_reach(api::Lab& lab) {
    std::set<std::string> logins;
    for (const Person& person : lab.people) {
        logins.insert(person.login);
    }
    std::erase_if(lab.queue, [&](const QueuedRun& run) { return !logins.contains(run.person); });
    std::erase_if(lab.running, [&](const Run& run) { return !logins.contains(run.person); });
    for (Machine& machine : lab.machines) {
        if (machine.seated && !logins.contains(*machine.seated)) {
            machine.seated.reset();
        }
    }
}

} // namespace

// The embedded node ends with its hub, and comes back on another port.
Hub::Hub(Store& store, HubSettings settings, const HubOutlets& outlets)
    : store_(store), settings_(std::move(settings)), announce_(outlets.announce),
      fleet_(store, announce_, !settings_.embedded),
      room_(store, fleet_, outlets.announce_to, settings_.seat_seconds),
      run_book_(store, announce_,
                [this, &store, tell = outlets.announce_to](PersonId owner,
                                                           const std::vector<api::Change>& changes) {
                    room_.notice_runs_of(owner);
                    const std::vector<PersonId> audience = store.people_who_reach(owner);
                    for (const api::Change change : changes) {
                        tell(change, audience);
                    }
                }),
      pools_(store, fleet_, announce_), assignments_(store, fleet_, pools_, announce_),
      admissions_(store, fleet_, pools_, assignments_, run_book_, room_, settings_.ticket_seconds),
      runs_(store, fleet_, run_book_), courses_(store, announce_),
      accounts_(store, fleet_, room_, settings_.address, outlets.post), people_(store, room_, announce_),
      machines_(store, fleet_, announce_, settings_.address, settings_.embedded) {
    const HubCore core{store,       fleet_,   room_,     run_book_,          pools_,    assignments_,
                       admissions_, errands_, machines_, settings_.embedded, announce_, outlets.announce_to,
                       outlets.post};
    for (const auto make :
         {make_coursework, make_overhead, make_placement, make_slurm, make_statistics, make_upkeep}) {
        std::ranges::move(parts_.emplace_back(make(core))->routes(), std::back_inserter(part_routes_));
    }
}

void Hub::tick() noexcept {
    fleet_.tick();
    run_book_.free_unused_slots();
    admissions_.tick();
    if (steady_now() < next_tick_) {
        return;
    }
    try {
        assignments_.follow_timetable();
        run_book_.give_up_lost_runs(fleet_);
        room_.tick();
        for (const auto& part : parts_) {
            part->tick();
        }
    } catch (const std::exception& failure) {
        log_warning(failure.what());
        next_tick_ = steady_now() + 30;
    }
}

api::Identity Hub::handle(const api::WhoAmI&, const Caller& caller) const {
    return {*caller.person, WARPROOM_VERSION, settings_.embedded, time_now(),
            store_.password_hash(caller.person->id).has_value()};
}

api::Lab Hub::handle(const api::GetLab&, const Caller& caller) {
    api::Lab lab{.people = people_in_reach(store_, caller),
                 .machines = fleet_.machines(),
                 .pools = store_.pools(),
                 .running = run_book_.running(),
                 .now = time_now(),
                 .time_zone = assignments_.time_zone(),
                 .queue = admissions_.queue()};
    lab.devices = pools_.devices(lab.pools);
    run_book_.count_running(lab.devices);
    lab.assignments = assignments_.seen_by(caller, lab.people);
    if (!caller.is_admin()) {
        keep_within_reach(lab);
    }
    room_.complete(lab, caller);
    return lab;
}

api::HubTime Hub::handle(const api::Heartbeat& request, const Caller& caller) {
    const std::vector<DeviceId> added = fleet_.hear(*caller.machine, request, caller.peer_address);
    if (settings_.embedded && !added.empty()) {
        pools_.share_locally(added);
    }
    return {time_now(),
            run_book_.hear(*caller.machine, request.leaving ? std::vector<RunId>() : request.runs),
            errands_.token_for(*caller.machine)};
}

} // namespace warproom
