#include "server/hub/hub.hpp"

#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <algorithm>
#include <set>

namespace warproom {
namespace {

constexpr double day = 24 * 3600;
// Any graph that reaches further back has steps of over a minute, so thinning leaves no gaps in it.
constexpr double fine_sample_seconds = 2 * day;

/// Leaves what concerns `lab.people`. Lab PCs belong to no course, so every instructor sees their
/// assignments.
void keep_within_reach(api::Lab& lab, Role role) {
    std::set<PersonId> ids;
    std::set<std::string> logins;
    for (const Person& person : lab.people) {
        ids.insert(person.id);
        logins.insert(person.login);
    }
    std::erase_if(lab.assignments, [&](const Assignment& assignment) {
        return assignment.person ? !ids.contains(*assignment.person) : role == Role::student;
    });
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
      runs_(store, announce_,
            [this, &store, tell = outlets.announce_to](PersonId owner) {
                room_.notice_runs_of(owner);
                tell(api::Change::runs, store.people_who_reach(owner));
            }),
      courses_(store, announce_), accounts_(store, fleet_, room_, settings_.address, outlets.post),
      people_(store, room_, announce_),
      machines_(store, fleet_, announce_, settings_.address, settings_.embedded) {}

void Hub::tick() noexcept {
    fleet_.tick();
    if (steady_now() < next_tick_) {
        return;
    }
    try {
        runs_.give_up_lost_runs(fleet_);
        room_.tick();
        if (steady_now() >= next_thinning_) {
            store_.thin_samples(time_now() - fine_sample_seconds);
            next_thinning_ = steady_now() + 3600;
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
    api::Lab lab{people_in_reach(store_, caller),
                 fleet_.machines(),
                 devices_now(),
                 store_.pools(),
                 store_.assignments(),
                 runs_.running(),
                 time_now()};
    if (!caller.is_admin()) {
        keep_within_reach(lab, caller.person->role);
    }
    room_.complete(lab, caller);
    return lab;
}

api::HubTime Hub::handle(const api::Heartbeat& request, const Caller& caller) {
    const std::vector<DeviceId> added = fleet_.hear(*caller.machine, request, caller.peer_address);
    if (settings_.embedded && !added.empty()) {
        share_locally(added);
    }
    if (!request.leaving) {
        runs_.hear(*caller.machine, request.runs);
    }
    return {time_now()};
}

} // namespace warproom
