#pragma once

#include "server/hub/accounts.hpp"
#include "server/hub/admissions.hpp"
#include "server/hub/courses.hpp"
#include "server/hub/errands.hpp"
#include "server/hub/hub_part.hpp"
#include "server/hub/machines.hpp"
#include "server/hub/people.hpp"
#include "server/hub/runs.hpp"

namespace warproom {

struct HubSettings {
    HubAddress address; ///< as codes give it
    bool embedded = false;
    int ticket_seconds = 60;
    int seat_seconds = 7200;
};

/// How the hub reaches those who are connected to it.
struct HubOutlets {
    Announce announce;
    AnnounceTo announce_to;
    PasswordQueue::Post post;
};

/// What each route does. It knows nothing of HTTP, and the route table has already checked the caller's role.
class Hub {
public:
    Hub(Store& store, HubSettings settings, const HubOutlets& outlets);

    Accounts& accounts() { return accounts_; }
    Courses& courses() { return courses_; }
    People& people() { return people_; }
    Machines& machines() { return machines_; }
    Room& room() { return room_; }
    Pools& pools() { return pools_; }
    Assignments& assignments() { return assignments_; }
    Admissions& admissions() { return admissions_; }
    Runs& runs() { return runs_; }
    Errands& errands() { return errands_; }
    const std::vector<PartRoute>& part_routes() const { return part_routes_; }

    api::Identity handle(const api::WhoAmI& request, const Caller& caller) const;
    api::Lab handle(const api::GetLab& request, const Caller& caller);

    api::HubTime handle(const api::Heartbeat& request, const Caller& caller);

    /// Every second: does what the passing of time asks for.
    void tick() noexcept;

private:
    Store& store_;
    HubSettings settings_;
    Announce announce_;
    Fleet fleet_;
    Room room_;
    RunBook run_book_;
    Pools pools_;
    Assignments assignments_;
    Admissions admissions_;
    Runs runs_;
    Courses courses_;
    Accounts accounts_;
    People people_;
    Machines machines_;
    Errands errands_{store_};
    std::vector<std::unique_ptr<HubPart>> parts_;
    std::vector<PartRoute> part_routes_;
    double next_tick_ = 0;
};

} // namespace warproom
