#pragma once

#include "core/placement/fitness.hpp"
#include "core/placement/reasons.hpp"
#include "server/hub/placement/history.hpp"
#include "server/hub/run_book.hpp"

namespace warproom {

/// Tells the queue which device each run wants, and learns from how it turned out. Whose turn it is stays the
/// queue's business.
class Placement {
public:
    /// What is known of one run while it looks for a device.
    struct Search {
        struct Site {
            placement::Option option;
            std::string label;
            int slot_count = 1;
            double busy = 0;
            bool opencl = false; ///< what the run would speak there
        };

        PersonId person{};
        PersonId worker_holder{};
        std::vector<DeviceKind> builds; ///< as a Requester has them
        HistoryKey key;
        placement::Requirements requirements;
        placement::Circumstances circumstances;
        std::vector<Site> sites;
        std::vector<Candidate> dropped;
        placement::Outlook outlook;
        std::vector<placement::Forecast> forecasts; ///< when it was last ranked
        std::uint64_t counted_in_round = 0;         ///< as waiting for the first of those
    };

    Placement(Store& store, const Fleet& fleet, const RunBook& book);

    Calibrations& calibrations() { return calibrations_; }
    PlacementHistory& history() { return history_; }

    static Search begin_search(const NewRun& run, const api::QueueRun& request);
    /// Leaves in the offer the devices that can run it. Throws Failure (no_device) if none can.
    void consider(Search& search, Offer& offer);

    /// Before each pass over the queue. Within a round, a run that waits counts as ahead of those after it.
    void begin_round();
    /// As the queue's Ranking.
    void rank(Search& search, const Claim& claim, std::vector<Opening>& openings);

    /// For each slot that a search has led to. `others` are the run's other devices.
    void start(const Search& search, const Offer& offer, const Slot& slot,
               const std::vector<DeviceId>& others, double waited_s);
    void end(RunId run) noexcept;

private:
    using WorkerKey = std::tuple<PersonId, DeviceId, bool>;

    struct Started {
        PastRun past;
        WorkerKey worker;
        placement::Forecast forecast;
        double seconds_a_byte = 0;
        std::uint64_t share_bytes = 0;
        double since = 0; ///< on the steady clock
    };

    placement::Backlog& backlog_of(const Search::Site& site);
    placement::Option option_for(const Search& search, const Search::Site& site, const Opening& opening,
                                 double waited_s);

    Store& store_;
    const RunBook& book_;
    Calibrations calibrations_;
    PlacementHistory history_;
    std::map<RunId, Started> started_;
    std::map<WorkerKey, double> kept_workers_; ///< since when, on the steady clock
    std::map<DeviceId, double> last_used_;
    std::map<DeviceId, placement::Backlog> backlogs_; ///< of this round
    std::uint64_t round_ = 1;
};

} // namespace warproom
