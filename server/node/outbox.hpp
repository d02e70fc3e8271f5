#pragma once

#include "server/machine/membership.hpp"

#include <condition_variable>
#include <map>
#include <set>

namespace warproom::node {

/// The runs for which the node answers to the hub: from admission until the hub has their reports. Those
/// that cannot be delivered at once wait on disk, and survive a restart. Only `deliver` ever waits.
class Outbox {
public:
    /// Takes up the reports that are in `folder`, and leaves there what is undelivered at the end.
    explicit Outbox(Path folder);

    /// The body of a thread. Once asked to stop, it goes on for as long as the hub takes reports.
    void deliver(const Membership& membership, const std::stop_token& stop);
    /// Drops every report: to another hub, their run numbers would mean other runs.
    void discard();

    void begin(RunId run);
    void finish(RunId run, RunReport report);
    /// For the heartbeat.
    std::vector<RunId> runs() const;

private:
    void keep_on_disk(const std::stop_token& stop);
    void update_disk(const std::map<RunId, RunReport>& reports);
    Path file_of(RunId run) const;

    Path folder_;
    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::set<RunId> running_;
    std::map<RunId, RunReport> undelivered_;
    bool disk_is_stale_ = false;
    std::set<RunId> on_disk_; ///< the keeper's alone
    std::jthread keeper_;
};

} // namespace warproom::node
