#pragma once

#include "core/lab/device_choice.hpp"
#include "server/hub/accounts.hpp"
#include "server/hub/courses.hpp"
#include "server/hub/machines.hpp"
#include "server/hub/people.hpp"
#include "server/hub/run_book.hpp"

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

    api::Identity handle(const api::WhoAmI& request, const Caller& caller) const;
    api::Lab handle(const api::GetLab& request, const Caller& caller);

    api::HubTime handle(const api::Heartbeat& request, const Caller& caller);

    Pool handle(const api::SavePool& request, const Caller& caller);
    api::Done handle(const api::RemovePool& request, const Caller& caller);
    Assignment handle(const api::Assign& request, const Caller& caller);
    api::Done handle(const api::Unassign& request, const Caller& caller);

    api::BuildTarget handle(const api::GetBuildTarget& request, const Caller& caller);
    Admission handle(const api::StartRun& request, const Caller& caller);
    api::Done handle(const api::ReportRun& request, const Caller& caller);
    api::Done handle(const api::RecordRun& request, const Caller& caller);
    api::Runs handle(const api::ListRuns& request, const Caller& caller);
    api::Utilisation handle(const api::GetUtilisation& request, const Caller& caller);

    /// Every second: does what the passing of time asks for.
    void tick() noexcept;
    /// For the embedded lab: makes sure of the pool "local", adds these to it, and assigns its one person.
    void share_locally(const std::vector<DeviceId>& devices);

private:
    std::vector<Device> devices_now() const;
    std::string describe(const Assignment& assignment);
    Offer offer_for(const Person& person, std::optional<MachineId> machine, DevicePreference preference);

    Store& store_;
    HubSettings settings_;
    Announce announce_;
    Fleet fleet_;
    Room room_;
    RunBook runs_;
    Courses courses_;
    Accounts accounts_;
    People people_;
    Machines machines_;
    double next_tick_ = 0;
    double next_thinning_ = 0;
};

} // namespace warproom
