#include "server/node/dispatcher.hpp"

#include <csignal>

namespace warproom::node {
namespace {

using namespace std::chrono_literals;

/// By then its program has given up on it.
constexpr Duration stuck_limit = 5s;
constexpr std::size_t longest_detail = 1000;

double seconds_since(Time moment) {
    return std::chrono::duration<double>(Clock::now() - moment).count();
}

template <class Message>
bool try_send(const Socket& socket, const Message& message) {
    try {
        socket.send(message, 0ms);
        return true;
    } catch (const Failure&) {
        return false;
    }
}

} // namespace

Dispatcher::Dispatcher(std::string device_key, const WorkerRules& rules, WorkerStarter& starter,
                       Outbox& outbox)
    : device_key_(std::move(device_key)), policy_(rules), starter_(starter), outbox_(outbox) {}

void Dispatcher::admit(Arrival arrival) {
    if (arrival.is_lane) {
        add_lane(arrival);
        return;
    }
    const RunId run = arrival.ticket.run;
    if (waiting_.contains(run)) {
        refuse(arrival.socket, "This run is waiting already. Run the program again.");
        return;
    }
    outbox_.begin(run);
    policy_.run_arrived(run, arrival.ticket.person, arrival.since);
    const Time remind_at = arrival.since + 1s;
    waiting_.emplace(run, Waiting{std::move(arrival), remind_at});
}

void Dispatcher::add_lane(const Arrival& arrival) {
    const auto serving = std::ranges::find_if(
        workers_, [&](const auto& entry) { return entry.second.run == arrival.ticket.run; });
    if (serving == workers_.end() || ++serving->second.lanes > 2 * most_lanes) {
        refuse(arrival.socket, "This run has ended, or has all the connections that it may have.");
        return;
    }
    try {
        serving->second.control.send(WorkerOrder(AddLane{}), 0ms);
        serving->second.control.send_descriptor(arrival.socket.descriptor());
        try_send(arrival.socket, KnockReply(Admitted{}));
    } catch (const Failure& failure) {
        kill(serving->first, failure.what());
    }
}

void Dispatcher::adopt(WorkerStarter::Started started) {
    const bool is_wanted = ordered_.erase(started.worker) != 0;
    if (!started.process) {
        fail_to_start(started.worker, started.problem);
        return;
    }
    workers_.emplace(started.worker, Worker{std::move(*started.process), std::move(started.control)});
    if (!is_wanted) {
        kill(started.worker, {});
    }
}

void Dispatcher::prepare(PollRound& round) {
    const Time now = Clock::now();
    kill_stuck_workers(now);
    // Acting can bring news, such as a worker found dead, that needs another decision.
    for (auto actions = policy_.decide(now); !actions.empty(); actions = policy_.decide(now)) {
        for (const Action& action : actions) {
            std::visit([this](const auto& chosen) { act(chosen); }, action);
        }
    }
    remind_waiting(now);

    round.wake_by(std::min(policy_.next_decision(), check_workers_at_));
    for (const auto& [run, waiting] : waiting_) {
        round.wake_by(waiting.remind_at);
        round.watch(waiting.arrival.socket.descriptor(), POLLRDHUP, [this, left = run] {
            end_waiting(left, Outcome::cancelled, "The program ended while it was waiting for a worker.");
        });
    }
    for (const auto& [id, worker] : workers_) {
        round.watch(worker.control.descriptor(), POLLIN, [this, speaker = id] { hear(speaker); });
        round.watch(worker.process.exit_descriptor(), POLLIN, [this, dead = id] { bury(dead); });
    }
}

bool Dispatcher::is_serving() const {
    return std::ranges::any_of(workers_, [](const auto& entry) { return entry.second.run.has_value(); });
}

void Dispatcher::close() {
    const std::string reason = "The GPU server's node was stopped. Run the program again later.";
    while (!waiting_.empty()) {
        end_waiting(waiting_.begin()->first, Outcome::lab_failure, reason);
    }
    for (auto& [id, worker] : workers_) {
        worker.process.signal(SIGKILL);
        report(worker, {.outcome = Outcome::lab_failure, .detail = reason});
    }
}

void Dispatcher::act(const StartWorker& action) {
    ordered_.insert(action.worker);
    starter_.start(device_key_, action.worker);
}

void Dispatcher::act(const GiveWorker& action) {
    Worker& worker = workers_.at(action.worker);
    const Arrival& arrival = waiting_.at(action.run).arrival;
    // The worker is told first: if it has just died, the program can still have another.
    if (!try_send(worker.control, WorkerOrder(ServeRun{action.run, arrival.run_key}))) {
        kill(action.worker, {});
        policy_.run_arrived(action.run, arrival.ticket.person, arrival.since);
        return;
    }
    worker.run = action.run;
    worker.lanes = 0;
    worker.queue_s = seconds_since(arrival.since);
    // A program that has just left is for the worker to find out and report.
    try_send(arrival.socket, KnockReply(Admitted{worker.queue_s}));
    try {
        worker.control.send_descriptor(arrival.socket.descriptor());
    } catch (const Failure& failure) {
        kill(action.worker, failure.what());
    }
    waiting_.erase(action.run);
}

void Dispatcher::act(const KillWorker& action) {
    if (ordered_.erase(action.worker) == 0) {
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
    outbox_.finish(run, {.outcome = outcome, .detail = reason, .queue_s = seconds_since(arrival.since)});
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
        for (int heard = 0; heard < 4 && worker.control.is_open(); ++heard) {
            const auto message = worker.reader.read(worker.control);
            if (!message) {
                return;
            }
            take_notice(id, wire::decode<WorkerNotice>(*message));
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
    if (auto* ended = std::get_if<RunEnded>(&notice); ended != nullptr && worker.run &&
                                                      ended->report.outcome >= Outcome::ok &&
                                                      ended->report.outcome <= Outcome::lab_failure) {
        report(worker, std::move(ended->report));
        policy_.run_ended(id, Clock::now());
    } else if (const auto* ready = std::get_if<WorkerReady>(&notice); ready != nullptr && !worker.run) {
        if (!std::exchange(worker.was_ready, true) && !std::exchange(logged_start_failure_, {}).empty()) {
            log_info("Workers start again on " + device_key_ + ".");
        }
        policy_.worker_ready(id, ready->device_memory_bytes, Clock::now());
    } else if (const auto* refusal = std::get_if<Refusal>(&notice)) {
        kill(id, refusal->reason.substr(0, longest_detail));
    } else {
        throw wire::Reader::malformed();
    }
}

void Dispatcher::kill_stuck_workers(Time now) {
    if (now < check_workers_at_) {
        return;
    }
    check_workers_at_ = now + 1s;
    for (auto& [id, worker] : workers_) {
        if (worker.control.is_open() && !worker.process.is_stopped()) {
            worker.stuck_since.reset();
        } else if (!worker.stuck_since) {
            worker.stuck_since = now;
        } else if (now - *worker.stuck_since >= stuck_limit) {
            kill(id, "It was stopped by a signal, and not continued.");
        }
    }
}

/// Gives it no more work, but time to exit by itself and say why.
void Dispatcher::let_go(WorkerId id, const std::string& complaint) {
    Worker& worker = workers_.at(id);
    if (!worker.control.is_open()) {
        return;
    }
    worker.control = {};
    worker.complaint = complaint;
    // One that never started is counted when its exit status can give the reason.
    if (worker.was_ready) {
        policy_.worker_gone(id, complaint, Clock::now());
    }
}

/// It is reaped later, by `bury`, since freeing a GPU context takes a while.
void Dispatcher::kill(WorkerId id, const std::string& complaint) {
    workers_.at(id).process.signal(SIGKILL);
    let_go(id, complaint);
}

void Dispatcher::bury(WorkerId id) {
    hear(id);
    kill(id, {});
    Worker& worker = workers_.at(id);
    const ExitStatus status = worker.process.wait();
    const std::string cause = worker.complaint.empty() ? "It " + status.describe() + "." : worker.complaint;
    if (!worker.was_ready) {
        fail_to_start(id, cause);
    } else if (worker.run) {
        report(worker, {.outcome = Outcome::lab_failure, .detail = "The run's worker was lost. " + cause});
    } else if (!worker.complaint.empty()) {
        log_warning("A worker on " + device_key_ + " was killed. " + cause);
    }
    workers_.erase(id);
}

void Dispatcher::fail_to_start(WorkerId id, const std::string& reason) {
    policy_.worker_gone(id, reason, Clock::now());
    if (reason != std::exchange(logged_start_failure_, reason)) {
        log_warning("A worker could not start on " + device_key_ + "; the node keeps trying. " + reason);
    }
}

void Dispatcher::report(Worker& worker, RunReport report) {
    const auto run = std::exchange(worker.run, std::nullopt);
    if (!run) {
        return;
    }
    report.queue_s = worker.queue_s;
    report.detail.resize(std::min(report.detail.size(), longest_detail));
    if (report.outcome == Outcome::lab_failure) {
        log_warning("Run " + std::to_string(number(*run)) + " on " + device_key_ + " failed. " +
                    report.detail);
    }
    outbox_.finish(*run, std::move(report));
}

} // namespace warproom::node
