#pragma once

#include "server/hub/fleet.hpp"

namespace warproom {

/// Records runs, and watches those that nobody has reported yet, so that none is left running for ever.
class RunBook {
public:
    /// Tells those who may see this person's runs that they have changed.
    using AnnounceRuns = std::function<void(PersonId)>;

    RunBook(Store& store, Announce announce, AnnounceRuns announce_runs);

    /// `run` has a device, on `server`, and a ticket's expiry.
    RunId start(const NewRun& run, MachineId server);
    /// From the run's person or its server. Throws Failure (not_found or forbidden).
    void report(RunId id, const TokenHolder& sender, const RunReport& report);
    void record(const NewRun& run, const RunReport& report);

    /// The server says that these are still its runs. One that the hub had given up is running again.
    void hear(MachineId server, const std::vector<RunId>& runs);
    void give_up_lost_runs(const Fleet& fleet);

    std::vector<Run> running() const;
    void count_running(std::vector<Device>& devices) const;

private:
    struct OpenRun {
        Run run;
        DeviceId device{};
        MachineId server{};
        RunWatch watch;
    };

    void end(RunId id, Witness witness, const RunReport& report);

    Store& store_;
    Announce announce_;
    AnnounceRuns announce_runs_;
    std::map<RunId, OpenRun> open_;
};

} // namespace warproom
