#include "server/node/worker_policy.hpp"

#include <algorithm>
#include <utility>

namespace warproom::node {

void WorkerPolicy::run_arrived(RunId run, PersonId person, Time now) {
    waiters_.push_back({run, person, now});
}

void WorkerPolicy::run_left(RunId run) {
    std::erase_if(waiters_, [run](const Waiter& waiter) { return waiter.run == run; });
}

void WorkerPolicy::worker_ready(WorkerId worker, std::uint64_t bytes, Time now) {
    const auto found = workers_.find(worker);
    if (found == workers_.end()) {
        return;
    }
    Worker& ready = found->second;
    bytes = std::max(bytes, rules_.least_worker_bytes);
    if (ready.state == State::starting) {
        ready = {.state = State::fresh, .since = now, .bytes = bytes};
        fresh_bytes_ = bytes;
        backoff_ = {};
        retry_at_ = {};
    } else if (ready.state == State::finishing) {
        ready = {.state = State::kept, .since = now, .person = ready.person, .bytes = bytes};
    }
}

void WorkerPolicy::run_ended(WorkerId worker, Time now) {
    const auto found = workers_.find(worker);
    if (found != workers_.end() && found->second.state == State::serving) {
        found->second.state = State::finishing;
        found->second.since = now;
    }
}

void WorkerPolicy::worker_gone(WorkerId worker, const std::string& reason, Time now) {
    const auto gone = workers_.extract(worker);
    if (gone && gone.mapped().state == State::starting) {
        note_start_failure(reason, now);
    } else if (gone && gone.mapped().state == State::fresh) {
        // Workers that die as soon as they are ready must not be replaced at full speed.
        warm_again_at_ = now + rules_.first_backoff;
    }
}

std::vector<Action> WorkerPolicy::decide(Time now) {
    next_decision_ = Time::max();
    enforce_time_limits(now);
    start_workers(serve_waiters(now), now);
    enforce_budget();
    return std::exchange(actions_, {});
}

void WorkerPolicy::enforce_time_limits(Time now) {
    for (auto next = workers_.begin(); next != workers_.end();) {
        const auto [id, worker] = *next++;
        if ((worker.state == State::kept && has_come(worker.since + rules_.keep, now)) ||
            (worker.state == State::finishing && rules_.keep == Duration::zero())) {
            kill(id);
        } else if (worker.state == State::finishing && has_come(worker.since + rules_.finishing_limit, now)) {
            kill(id, "It neither exited nor became ready after its run.");
        } else if (worker.state == State::starting && has_come(worker.since + rules_.starting_limit, now)) {
            note_start_failure("The worker did not become ready in time. The device may be hung.", now);
            kill(id, start_failure_);
        }
    }
}

std::vector<RunId> WorkerPolicy::serve_waiters(Time now) {
    std::vector<RunId> unserved;
    std::map<PersonId, std::size_t> awaiting_own;
    for (const Waiter& waiter : std::vector(waiters_)) {
        std::vector<WorkerId> choice = in_state(State::kept, waiter.person);
        if (choice.empty()) {
            if (awaiting_own[waiter.person] < in_state(State::finishing, waiter.person).size() &&
                !has_come(waiter.since + rules_.finishing_wait, now)) {
                ++awaiting_own[waiter.person];
                continue;
            }
            choice = in_state(State::fresh);
            if (choice.empty()) {
                unserved.push_back(waiter.run);
                continue;
            }
            refill_at_ = now + rules_.refill_delay;
        }
        // The newest, so that workers which a person no longer needs grow old and go.
        workers_[choice.back()] = {.state = State::serving, .since = now, .person = waiter.person};
        actions_.emplace_back(GiveWorker{choice.back(), waiter.run});
        run_left(waiter.run);
    }
    return unserved;
}

void WorkerPolicy::start_workers(const std::vector<RunId>& unserved, Time now) {
    const int starting = count(State::starting);
    if (!has_come(retry_at_, now)) {
        for (auto index = static_cast<std::size_t>(starting); index < unserved.size(); ++index) {
            actions_.emplace_back(RefuseRun{unserved[index], start_failure_});
            run_left(unserved[index]);
        }
        return;
    }
    const int fresh = count(State::fresh);
    int wanted = static_cast<int>(unserved.size());
    if (fresh < warm_target() && has_come(warm_again_at_, now) && (fresh == 0 || has_come(refill_at_, now))) {
        wanted += warm_target() - fresh;
    }
    // After a failure, one worker finds out whether the trouble is over.
    wanted = std::min(wanted, backoff_ == Duration::zero() ? rules_.most_starting : 1);
    for (int begun = starting; begun < wanted; ++begun) {
        const WorkerId id{++started_};
        workers_[id] = {.since = now};
        actions_.emplace_back(StartWorker{id});
        next_decision_ = std::min(next_decision_, now + rules_.starting_limit);
    }
}

void WorkerPolicy::enforce_budget() {
    std::vector<WorkerId> idle = in_state(State::kept);
    const std::vector<WorkerId> fresh = in_state(State::fresh);
    idle.insert(idle.end(), fresh.begin(), fresh.end());
    // A worker that is starting for nobody in particular needs its room by the time it is ready.
    const auto spare =
        static_cast<std::size_t>(std::max(count(State::starting) - static_cast<int>(waiters_.size()), 0));
    std::size_t remaining = idle.size() + spare;
    std::uint64_t bytes = spare * fresh_bytes_;
    for (const WorkerId id : idle) {
        bytes += workers_[id].bytes;
    }
    for (const WorkerId id : idle) {
        const bool is_needed = workers_[id].state == State::fresh && count(State::fresh) <= warm_target();
        if (bytes <= rules_.budget_bytes || remaining == 1 || is_needed) {
            break;
        }
        bytes -= workers_[id].bytes;
        --remaining;
        kill(id);
    }
}

void WorkerPolicy::kill(WorkerId worker, std::string complaint) {
    workers_.erase(worker);
    actions_.emplace_back(KillWorker{worker, std::move(complaint)});
}

void WorkerPolicy::note_start_failure(const std::string& reason, Time now) {
    start_failure_ = reason;
    backoff_ = std::clamp(backoff_ * 2, rules_.first_backoff, rules_.longest_backoff);
    retry_at_ = now + backoff_;
}

bool WorkerPolicy::has_come(Time moment, Time now) {
    if (moment > now) {
        next_decision_ = std::min(next_decision_, moment);
    }
    return moment <= now;
}

std::vector<WorkerId> WorkerPolicy::in_state(State state, std::optional<PersonId> person) const {
    std::vector<WorkerId> found;
    for (const auto& [id, worker] : workers_) {
        if (worker.state == state && (!person || worker.person == *person)) {
            found.push_back(id);
        }
    }
    std::ranges::sort(found, {}, [this](WorkerId id) { return std::pair(workers_.at(id).since, id); });
    return found;
}

int WorkerPolicy::warm_target() const {
    // The first worker shows how many fit.
    const std::uint64_t fit =
        fresh_bytes_ == 0 ? 1 : std::max<std::uint64_t>(rules_.budget_bytes / fresh_bytes_, 1);
    return static_cast<int>(std::min(static_cast<std::uint64_t>(rules_.warm), fit));
}

} // namespace warproom::node
