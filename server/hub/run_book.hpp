#pragma once

#include "core/lab/fair_queue.hpp"
#include "server/hub/fleet.hpp"

namespace warproom {

/// Records runs, and watches those that nobody has reported yet, so that none is left queued or running for
/// ever. It keeps the slots of its `queue` in step with them.
class RunBook {
public:
    /// Tells those who may see this person's runs.
    using AnnounceRuns = std::function<void(PersonId, const std::vector<api::Change>&)>;

    /// Queued while it has no device.
    struct OpenRun {
        Run run;
        RunParties parties;
        RunWatch watch;
        Slot slot;
        bool holds_slot = false;
        bool has_reached_node = false;
        double heard = 0; ///< from its launcher, on the steady clock
    };

    RunBook(Store& store, Announce announce, AnnounceRuns announce_runs);

    FairQueue& queue() { return queue_; }
    /// `listener` is told of each run that has just ended. It may not throw.
    void on_end(std::function<void(RunId)> listener) { on_end_ = std::move(listener); }
    /// Null once it has ended.
    const OpenRun* find(RunId id) const;
    const std::map<RunId, OpenRun>& open_runs() const { return open_; }

    /// With a slot, `run` has that device and a ticket's expiry; without one, it is queued.
    RunId add(const NewRun& run, std::optional<Slot> slot);
    void take_from_queue(const Slot& slot, Timestamp ticket_expires);
    /// For one that the hub gave up, or whose ticket was lost on its way.
    void return_to_queue(RunId id);
    /// Its launcher is still waiting.
    void hear_launcher(RunId id);
    /// The server says that these are still its runs. One that the hub had given up is running again.
    /// Returns those that it is to end.
    std::vector<api::EndOrder> hear(MachineId server, const std::vector<RunId>& runs);

    /// From the run's person or its server. Throws Failure (not_found or forbidden).
    void report(RunId id, const TokenHolder& sender, const RunReport& report);
    void record(const NewRun& run, const RunReport& report);
    /// Ends a queued run.
    void dismiss(RunId id, Outcome outcome, const std::string& detail);
    /// For an open run whose reason has been stored.
    void order_end(RunId id, const std::string& reason);

    /// Every second.
    void free_unused_slots();
    void give_up_lost_runs(const Fleet& fleet);

    std::vector<Run> running() const;
    void count_running(std::vector<Device>& devices) const;

private:
    OpenRun& load(RunId id);
    void take_slot(OpenRun& open);
    void end(RunId id, PersonId person, Witness witness, const RunReport& report);
    void announce(PersonId person, const std::vector<api::Change>& changes);

    Store& store_;
    Announce announce_;
    AnnounceRuns announce_runs_;
    std::function<void(RunId)> on_end_;
    std::map<RunId, OpenRun> open_;
    FairQueue queue_;
    bool has_changed_ = false;
};

} // namespace warproom
