#pragma once

#include "server/node/entrance.hpp"
#include "server/node/outbox.hpp"
#include "server/node/worker_starter.hpp"

namespace warproom::node {

/// Carries out one device's WorkerPolicy: holds its workers and waiting programs, joins the two, and reports
/// each run. It never blocks.
class Dispatcher {
public:
    Dispatcher(std::string device_key, const WorkerRules& rules, WorkerStarter& starter, Outbox& outbox);

    void admit(Arrival arrival);
    void adopt(WorkerStarter::Started started);
    /// Acts on all that has happened, then says what to wait for.
    void prepare(PollRound& round);

    bool is_serving() const;
    /// Ends every run, as the node is stopping.
    void close();

private:
    struct Waiting {
        Arrival arrival;
        Time remind_at;
    };
    struct Worker {
        Process process;
        Socket control; ///< closed once the worker is ending, and the policy has been told
        MessageReader reader{Socket::largest_message};
        bool was_ready = false;
        std::optional<RunId> run;
        double queue_s = 0;
        std::uint32_t lanes = 0;
        std::optional<Time> stuck_since; ///< suspended, or ending
        std::string complaint;           ///< why it refused to start, or why the node killed it
    };

    void act(const StartWorker& action);
    void act(const GiveWorker& action);
    void act(const KillWorker& action);
    void act(const RefuseRun& action);

    void add_lane(const Arrival& arrival);
    void end_waiting(RunId run, Outcome outcome, const std::string& reason);
    void remind_waiting(Time now);
    void hear(WorkerId id);
    void take_notice(WorkerId id, WorkerNotice notice);
    void kill_stuck_workers(Time now);
    void let_go(WorkerId id, const std::string& complaint);
    void kill(WorkerId id, const std::string& complaint);
    void bury(WorkerId id);
    void fail_to_start(WorkerId id, const std::string& reason);
    void report(Worker& worker, RunReport report);

    std::string device_key_;
    WorkerPolicy policy_;
    WorkerStarter& starter_;
    Outbox& outbox_;
    std::map<RunId, Waiting> waiting_;
    std::set<WorkerId> ordered_; ///< asked of the starter, and still wanted
    std::map<WorkerId, Worker> workers_;
    Time check_workers_at_;
    std::string logged_start_failure_;
};

} // namespace warproom::node
