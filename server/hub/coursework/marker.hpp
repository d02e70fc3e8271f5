#pragma once

#include "core/lab/device_choice.hpp"
#include "server/hub/coursework/marking_job.hpp"
#include "server/hub/coursework/shelf.hpp"

#include <thread>

namespace warproom {

/// Takes unmarked submissions through the queue, behind people's own runs, and marks each on a thread of its
/// own. What is to be marked is in the database alone, so a restart loses nothing.
class Marker {
public:
    Marker(const HubCore& core, Shelf& shelf);

    /// There may be something new to mark.
    void wake();
    /// Those that the lab failed are tried again at once, and references are timed again.
    void start_afresh();
    void tick();

    /// Says of each whether it is being marked, or why it waits.
    void describe(std::vector<Submission>& submissions) const;

private:
    struct Task {
        MarkingRequest request;
        std::string exercise;
        MarkingJob job;
        std::optional<RunId> run; ///< while it is in the queue or has its turn
        double queued = 0;        ///< on the steady clock
        bool insists = false;     ///< it no longer waits for an idle GPU
        std::jthread thread;      ///< during its turn
    };
    struct Setback {
        std::string reason;
        int count = 0;
        double retry = 0; ///< on the steady clock
    };
    using ReferenceKey = std::tuple<ReleaseId, int, std::string>; ///< with the version and the device

    void take_on_submissions();
    Offer offer_for(const Task& task);
    /// False if it was put off.
    bool try_to_advance(Task& task);
    void advance(Task& task);
    void start_turn(Task& task, const Admission& admission);
    void end_turn(SubmissionId id, MarkingJob job, const std::optional<std::string>& failure);
    /// Ends the task, for another to take its place later.
    void put_off(SubmissionId id, const std::string& reason, bool has_run);

    const HubCore& core_;
    Shelf& shelf_;
    std::optional<Person> person_;
    std::map<SubmissionId, Setback> failures_;
    std::map<ReferenceKey, ReferenceTimes> references_;
    std::optional<SubmissionId> being_timed_; ///< one at a time asks for a GPU alone
    bool may_have_work_ = true;
    bool is_woken_ = false;
    std::map<SubmissionId, Task> tasks_; ///< last, so that its threads end first
};

} // namespace warproom
