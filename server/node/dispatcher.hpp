#pragma once

#include "server/node/device_board.hpp"
#include "server/node/entrance.hpp"
#include "server/node/job_process.hpp"
#include "server/node/outbox.hpp"
#include "server/node/run_clocks.hpp"
#include "server/node/worker_starter.hpp"

namespace warproom::node {

/// Carries out one device's WorkerPolicy: holds its workers, jobs and waiting programs, joins them, ends runs
/// at their limits, and reports each. It never blocks.
class Dispatcher {
public:
    Dispatcher(OwnDevice device, const WorkerRules& rules, WorkerStarter& starter, Outbox& outbox,
               DeviceBoard& board);

    /// Whether the device runs what the ticket is for.
    bool can_serve(const Arrival& arrival) const;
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
    struct Serving {
        RunId run{};
        Time since;
        double queue_s = 0;
        std::uint64_t share_bytes = 0;
        std::uint32_t lanes = 0;
        bool is_of_job = false;
        std::optional<EndRun> ending; ///< why the node has ended it
    };
    struct Job {
        JobProcess process;
        Ticket ticket;
        Time since;
        double queue_s = 0;
        std::optional<EndRun> ending; ///< why the node has ended it
        std::optional<Time> kill_at;
        std::optional<RunReport> report;
    };
    struct Worker {
        WorkerProcess process; ///< hung up on once the worker is ending, and the policy has been told
        bool was_ready = false;
        std::uint64_t own_bytes = 0; ///< on the device, in a run
        std::optional<Serving> serving;
        std::optional<Time> kill_at;
        std::optional<Time> killed;
        std::string complaint; ///< why it refused to start, or why the node killed it
    };

    void act(const StartWorker& action);
    void act(const GiveWorker& action);
    void act(const KillWorker& action);
    void act(const RefuseRun& action);

    Claim claim_of(const Arrival& arrival) const;
    void enqueue(Arrival arrival);
    void add_lane(const Arrival& arrival);
    void end_waiting(RunId run, Outcome outcome, const std::string& reason);
    void remind_waiting(Time now);
    void hear(WorkerId id);
    void take_notice(WorkerId id, WorkerNotice notice);
    void let_go(WorkerId id, const std::string& complaint);
    void kill(WorkerId id, const std::string& complaint);
    void bury(WorkerId id);
    void fail_to_start(WorkerId id, const std::string& reason);
    void report(WorkerId id, RunReport report);

    // In jobs.cpp
    void act(const StartJob& action);
    void hear_job(RunId run);
    void bury_job(RunId run);
    void oversee_job(Job& job, const std::map<pid_t, std::uint64_t>& gpu_bytes, Time now);
    static void end_job(Job& job, const EndRun& ending, Time now);
    /// Of a program's time with a worker: to the hub, or to the job that the program belongs to.
    void conclude(RunId run, bool is_of_job, RunReport report);

    // In oversight.cpp
    std::uint64_t share_for(const Ticket& ticket, std::uint64_t context_bytes) const;
    /// For what NVML has seen.
    static std::optional<EndRun> find_gpu_excess(std::uint64_t gpu_bytes, std::uint64_t share_bytes,
                                                 std::uint64_t context_bytes);
    void oversee(Time now);
    void obey(const api::EndOrder& order, Time now);
    void enforce_limits(WorkerId id, std::uint64_t gpu_bytes, Time now);
    void end_run(WorkerId id, const EndRun& ending, Time now);

    OwnDevice device_;
    std::uint64_t budget_bytes_;
    WorkerPolicy policy_;
    RunClocks clocks_;
    DeviceBoard& board_;
    WorkerStarter& starter_;
    Outbox& outbox_;
    std::map<RunId, Waiting> waiting_;
    std::set<WorkerId> ordered_; ///< asked of the starter, and still wanted
    std::map<WorkerId, Worker> workers_;
    std::map<RunId, Job> jobs_;
    Time oversee_at_;
    std::string logged_start_failure_;
};

} // namespace warproom::node
