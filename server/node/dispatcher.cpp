#include "server/node/dispatcher.hpp"

#include "core/lab/naming.hpp"

namespace warproom::node {
namespace {

using namespace std::chrono_literals;

/// For a worker to exit by itself, and say why.
constexpr Duration parting_limit = 5s;
constexpr std::size_t longest_detail = 1000;

double seconds_since(Time moment) {
    return std::chrono::duration<double>(Clock::now() - moment).count();
}

bool is_of_job(const Arrival& arrival) {
    return arrival.need == Claim::Need::worker || arrival.need == Claim::Need::fresh_worker;
}

} // namespace

Dispatcher::Dispatcher(OwnDevice device, const WorkerRules& rules, WorkerStarter& starter, Outbox& outbox,
                       DeviceBoard& board)
    : device_(std::move(device)), budget_bytes_(rules.budget_bytes), policy_(rules), board_(board),
      starter_(starter), outbox_(outbox) {}

bool Dispatcher::can_serve(const Arrival& arrival) const {
    return arrival.ticket.opencl ? device_.opencl.has_value() : device_.kind != DeviceKind::opencl;
}

Claim Dispatcher::claim_of(const Arrival& arrival) const {
    const Ticket& ticket = arrival.ticket;
    return {std::max(ticket.runs_at_once, 1), ticket.exclusive, arrival.need,
            ticket.opencl && device_.kind != DeviceKind::opencl && arrival.need != Claim::Need::slot};
}

void Dispatcher::admit(Arrival arrival) {
    if (arrival.is_lane) {
        add_lane(arrival);
        return;
    }
    const RunId run = arrival.ticket.run;
    if (waiting_.contains(run) || jobs_.contains(run)) {
        refuse(arrival.socket, "This run is waiting already. Run the program again.");
        return;
    }
    outbox_.begin(run);
    enqueue(std::move(arrival));
}

void Dispatcher::enqueue(Arrival arrival) {
    const RunId run = arrival.ticket.run;
    policy_.run_arrived(run, arrival.ticket.person, arrival.since, claim_of(arrival));
    const Time remind_at = arrival.since + 1s;
    waiting_.emplace(run, Waiting{std::move(arrival), remind_at});
}

void Dispatcher::add_lane(const Arrival& arrival) {
    const auto found = std::ranges::find_if(workers_, [&](const auto& entry) {
        return entry.second.serving && entry.second.serving->run == arrival.ticket.run;
    });
    if (found == workers_.end() || ++found->second.serving->lanes > 2 * most_lanes) {
        refuse(arrival.socket, "This run has ended, or has all the connections that it may have.");
        return;
    }
    try {
        found->second.process.control().send(WorkerOrder(AddLane{}), 0ms);
        found->second.process.control().send_descriptor(arrival.socket.descriptor());
        try_send(arrival.socket, KnockReply(Admitted{}));
    } catch (const Failure& failure) {
        kill(found->first, failure.what());
    }
}

void Dispatcher::adopt(WorkerStarter::Started started) {
    const bool is_wanted = ordered_.erase(started.worker) != 0;
    if (!started.process) {
        fail_to_start(started.worker, started.problem);
        return;
    }
    workers_.emplace(started.worker, Worker{std::move(*started.process)});
    if (!is_wanted) {
        kill(started.worker, {});
    }
}

void Dispatcher::prepare(PollRound& round) {
    const Time now = Clock::now();
    oversee(now);
    // Acting can bring news, such as a worker found dead, that needs another decision.
    for (auto actions = policy_.decide(now); !actions.empty(); actions = policy_.decide(now)) {
        for (const Action& action : actions) {
            std::visit([this](const auto& chosen) { act(chosen); }, action);
        }
    }
    remind_waiting(now);

    round.wake_by(std::min(policy_.next_decision(), oversee_at_));
    for (const auto& [run, waiting] : waiting_) {
        round.wake_by(waiting.remind_at);
        round.watch(waiting.arrival.socket.descriptor(), POLLRDHUP, [this, left = run] {
            end_waiting(left, Outcome::cancelled, "The program ended while it was waiting for a worker.");
        });
    }
    for (auto& [id, worker] : workers_) {
        round.watch(worker.process.control().descriptor(), POLLIN, [this, speaker = id] { hear(speaker); });
        round.watch(worker.process.printed_descriptor(), POLLIN,
                    [&process = worker.process] { process.read_printed(); });
        round.watch(worker.process.exit_descriptor(), POLLIN, [this, dead = id] { bury(dead); });
    }
    for (const auto& [run, job] : jobs_) {
        round.watch(job.process.control_descriptor(), POLLIN, [this, speaker = run] { hear_job(speaker); });
        round.watch(job.process.exit_descriptor(), POLLIN, [this, dead = run] { bury_job(dead); });
    }
}

bool Dispatcher::is_serving() const {
    return std::ranges::any_of(workers_, [](const auto& entry) { return entry.second.serving.has_value(); });
}

void Dispatcher::close() {
    const std::string reason = "The GPU server's node was stopped. Run the program again later.";
    while (!waiting_.empty()) {
        end_waiting(waiting_.begin()->first, Outcome::lab_failure, reason);
    }
    for (auto& [id, worker] : workers_) {
        worker.process.kill();
        report(id, {.outcome = Outcome::lab_failure, .detail = reason});
    }
    for (const auto& [run, job] : jobs_) {
        outbox_.finish(run,
                       job.report.value_or(RunReport{.outcome = Outcome::lab_failure, .detail = reason}));
    }
}

void Dispatcher::act(const StartWorker& action) {
    ordered_.insert(action.worker);
    starter_.start(device_, action.is_for_guest || device_.kind == DeviceKind::opencl, action.worker);
}

void Dispatcher::act(const GiveWorker& action) {
    Worker& worker = workers_.at(action.worker);
    const Arrival& arrival = waiting_.at(action.run).arrival;
    const std::uint64_t share = share_for(arrival.ticket, worker.own_bytes);
    worker.process.allow_for(share);
    // The worker is told first: if it has just died, the program can still have another.
    if (!try_send(worker.process.control(), WorkerOrder(ServeRun{action.run, arrival.run_key, share}))) {
        kill(action.worker, {});
        policy_.run_arrived(action.run, arrival.ticket.person, arrival.since, claim_of(arrival));
        return;
    }
    worker.serving = {.run = action.run,
                      .since = Clock::now(),
                      .queue_s = seconds_since(arrival.since),
                      .share_bytes = share,
                      .is_of_job = is_of_job(arrival)};
    if (const auto job = jobs_.find(action.run); job != jobs_.end()) {
        job->second.process.tell(job::WorkerGiven{});
    }
    clocks_.start(action.worker, arrival.ticket.limits, worker.serving->since);
    // A program that has just left is for the worker to find out and report.
    try_send(arrival.socket, KnockReply(Admitted{worker.serving->queue_s}));
    try {
        worker.process.control().send_descriptor(arrival.socket.descriptor());
    } catch (const Failure& failure) {
        kill(action.worker, failure.what());
    }
    waiting_.erase(action.run);
}

void Dispatcher::act(const KillWorker& action) {
    // One that exits as its run ends may be buried before the policy is next asked.
    if (ordered_.erase(action.worker) == 0 && workers_.contains(action.worker)) {
        kill(action.worker, action.complaint);
    }
}

void Dispatcher::act(const RefuseRun& action) {
    end_waiting(action.run, Outcome::lab_failure,
                "The GPU server could not start a worker. " + action.reason +
                    " Try again, and tell your instructor if it goes on.");
}

void Dispatcher::end_waiting(RunId run, Outcome outcome, const std::string& reason) {
    const Arrival& arrival = waiting_.at(run).arrival;
    refuse(arrival.socket, reason);
    conclude(run, is_of_job(arrival),
             {.outcome = outcome, .detail = reason, .queue_s = seconds_since(arrival.since)});
    policy_.run_left(run);
    waiting_.erase(run);
}

void Dispatcher::remind_waiting(Time now) {
    for (auto& [run, waiting] : waiting_) {
        if (waiting.remind_at <= now) {
            waiting.remind_at = now + 1s;
            try_send(waiting.arrival.socket, KnockReply(StillWaiting{}));
        }
    }
}

void Dispatcher::hear(WorkerId id) {
    Worker& worker = workers_.at(id);
    try {
        // A worker has at most two things to say at once. One that says more must not hold up the node.
        for (int heard = 0; heard < 4 && worker.process.control().is_open(); ++heard) {
            std::optional<WorkerNotice> notice = worker.process.read_notice();
            if (!notice) {
                return;
            }
            take_notice(id, std::move(*notice));
        }
    } catch (const Failure& failure) {
        if (failure.cause() == Cause::protocol) {
            kill(id, "It sent the node a malformed message.");
        } else {
            let_go(id, {});
        }
    }
}

void Dispatcher::take_notice(WorkerId id, WorkerNotice notice) {
    Worker& worker = workers_.at(id);
    if (auto* ended = std::get_if<RunEnded>(&notice); ended != nullptr && worker.serving &&
                                                      ended->report.outcome >= Outcome::ok &&
                                                      ended->report.outcome <= Outcome::lab_failure) {
        report(id, std::move(ended->report));
        worker.kill_at.reset();
        policy_.run_ended(id, Clock::now());
    } else if (const auto* ready = std::get_if<WorkerReady>(&notice); ready != nullptr && !worker.serving) {
        if (!std::exchange(worker.was_ready, true) && !std::exchange(logged_start_failure_, {}).empty()) {
            log_info("Workers start again on " + device_.key + ".");
        }
        worker.own_bytes = ready->serving_bytes;
        policy_.worker_ready(id, ready->device_memory_bytes, Clock::now());
    } else if (const auto* pulse = std::get_if<Pulse>(&notice)) {
        clocks_.hear(id, *pulse, Clock::now());
    } else if (const auto* refusal = std::get_if<Refusal>(&notice)) {
        kill(id, refusal->reason.substr(0, longest_detail));
    } else {
        throw wire::Reader::malformed();
    }
}

/// Gives it no more work, but time to exit by itself and say why.
void Dispatcher::let_go(WorkerId id, const std::string& complaint) {
    Worker& worker = workers_.at(id);
    if (!worker.process.control().is_open()) {
        return;
    }
    worker.process.hang_up();
    worker.kill_at = worker.kill_at.value_or(Clock::now() + parting_limit);
    worker.complaint = complaint;
    // One that never started is counted when its exit status can give the reason.
    if (worker.was_ready) {
        policy_.worker_gone(id, complaint, Clock::now());
    }
}

/// It is reaped later, by `bury`, since freeing a GPU context takes a while.
void Dispatcher::kill(WorkerId id, const std::string& complaint) {
    Worker& worker = workers_.at(id);
    worker.process.kill();
    worker.killed = worker.killed.value_or(Clock::now());
    let_go(id, complaint);
}

void Dispatcher::bury(WorkerId id) {
    hear(id);
    kill(id, {});
    Worker& worker = workers_.at(id);
    const std::string exit = worker.process.reap();
    const std::string cause = worker.complaint.empty() ? exit : worker.complaint;
    const std::string& printed = worker.process.printed();
    if (!printed.empty() && cause != logged_start_failure_) {
        log_warning("A worker on " + device_.key + " printed: " + plain_text(printed, printed.size()));
    }
    if (!worker.was_ready) {
        fail_to_start(id, cause);
    } else if (worker.serving) {
        worker.serving->ending = worker.serving->ending ? worker.serving->ending : worker.process.excess();
        report(id, {.outcome = Outcome::lab_failure, .detail = "The run's worker was lost. " + cause});
    } else if (!worker.complaint.empty()) {
        log_warning("A worker on " + device_.key + " was killed. " + cause);
    }
    policy_.worker_exited(id);
    workers_.erase(id);
}

void Dispatcher::fail_to_start(WorkerId id, const std::string& reason) {
    policy_.worker_gone(id, reason, Clock::now());
    if (reason != std::exchange(logged_start_failure_, reason)) {
        log_warning("A worker could not start on " + device_.key + "; the node keeps trying. " + reason);
    }
}

void Dispatcher::report(WorkerId id, RunReport report) {
    const auto served = std::exchange(workers_.at(id).serving, std::nullopt);
    if (!served) {
        return;
    }
    clocks_.stop(id);
    if (served->ending) {
        report.outcome = served->ending->outcome;
        report.detail = served->ending->reason;
    }
    report.queue_s = served->queue_s;
    report.detail.resize(std::min(report.detail.size(), longest_detail));
    if (report.outcome == Outcome::lab_failure) {
        log_warning("Run " + std::to_string(number(served->run)) + " on " + device_.key + " failed. " +
                    report.detail);
    }
    conclude(served->run, served->is_of_job, std::move(report));
}

} // namespace warproom::node
