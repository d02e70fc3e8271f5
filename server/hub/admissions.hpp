#pragma once

#include "server/hub/assignments.hpp"
#include "server/hub/placement/placement.hpp"
#include "server/hub/room.hpp"
#include "server/hub/run_book.hpp"

namespace warproom {

/// The routes by which a run gets its ticket, at once or after waiting in the queue.
class Admissions {
public:
    using AnswerTurn = std::function<void(const api::Turn&)>;

    Admissions(Store& store, Fleet& fleet, const Pools& pools, Assignments& assignments, RunBook& book,
               Room& room, int ticket_seconds);

    api::BuildTarget handle(const api::GetBuildTarget& request, const Caller& caller);
    Admission handle(const api::StartRun& request, const Caller& caller);
    /// Empty when the answer will come through `later`.
    std::optional<api::Turn> handle(const api::QueueRun& request, const Caller& caller, AnswerTurn later);

    /// Queues a run of the hub's own. Its ticket names `holder`. `on_admitted` may neither throw nor call
    /// back.
    RunId queue_own(const Person& person, const NewRun& run, Offer offer, PersonId holder,
                    std::function<void()> on_admitted);
    /// Every second or so, or it loses its place. Throws Failure (conflict) if it has been ended.
    std::optional<Admission> ask_after_own(RunId id, Offer offer);

    Placement& placement() { return placement_; }
    /// In order.
    std::vector<QueuedRun> queue();
    /// How many runs more devices in that pool would start.
    int waiting_for(PoolId pool);
    /// Every second.
    void tick() noexcept;

private:
    /// A run whose launcher may ask after it.
    struct Applicant {
        Caller caller;
        Offer offer;
        double offered = 0; ///< on the steady clock, as is `asked`
        std::optional<Admission> admission;
        AnswerTurn held;
        double asked = 0;
        std::optional<PersonId> holder; ///< for a run of the hub's own, as is `on_admitted`
        std::function<void()> on_admitted;
        NewRun run;
        int devices = 1;
        std::vector<Admission> further;
        Placement::Search search;

        api::Turn turn(RunId id) const { return {.run = id, .admission = admission, .further = further}; }
        Claim claim(RunId id, double since) const;
    };

    std::optional<MachineId> seat(const Caller& caller, const std::optional<std::string>& voucher);
    std::vector<Capacity> capacities() const;
    bool admit_at_once(Applicant& applicant);
    void finish_admitting(const Slot& first, Applicant& applicant);
    void take_offer(Applicant& applicant, Offer offer);
    static Applicant new_applicant(const api::QueueRun& request, const Caller& caller, const NewRun& run);
    Timestamp ticket_expiry(const Slot& slot, const Applicant& applicant) const;
    Admission make_admission(const Slot& slot, const Applicant& applicant, Timestamp expires) const;
    api::Turn arrive(Applicant applicant);
    bool renew_offer(RunId id, const api::QueueRun& request, const Caller& caller, NewRun run);
    void serve_queue() noexcept;
    void forget(RunId id) noexcept;
    api::Turn ended_turn(RunId id);
    std::map<RunId, api::Turn> waiting_turns();

    Store& store_;
    Fleet& fleet_;
    const Pools& pools_;
    Assignments& assignments_;
    RunBook& book_;
    Room& room_;
    int ticket_seconds_;
    Placement placement_;
    std::map<RunId, Applicant> applicants_;
    double started_;
    std::optional<std::string> trouble_; ///< what keeps the queue from moving
};

} // namespace warproom
