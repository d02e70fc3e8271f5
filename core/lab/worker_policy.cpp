#include "core/lab/worker_policy.hpp"

#include <algorithm>
#include <utility>

namespace warproom::node {

void WorkerPolicy::run_arrived(RunId run, PersonId person, Time now, const Claim& claim) {
    waiters_.push_back({run, person, now, claim});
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
    } else if (ready.state == State::starting_for_guest) {
        ready = {.state = State::fresh_for_guest, .since = now, .bytes = bytes, .is_for_guest = true};
    } else if (ready.state == State::finishing) {
        ready = {State::kept, now, ready.person, bytes, ready.is_for_guest};
        slots_.erase(worker);
    }
}

void WorkerPolicy::run_ended(WorkerId worker, Time now) {
    const auto found = workers_.find(worker);
    if (found == workers_.end() || found->second.state != State::serving) {
        return;
    }
    if (const auto slot = slots_.find(worker);
        slot != slots_.end() && slot->second.claim.need == Claim::Need::fresh_worker) {
        kill(worker);
    } else {
        found->second.state = State::finishing;
        found->second.since = now;
    }
}

void WorkerPolicy::worker_gone(WorkerId worker, const std::string& reason, Time now) {
    const auto gone = workers_.extract(worker);
    if (gone && gone.mapped().state == State::starting) {
        note_start_failure(reason, now);
    } else if (gone && gone.mapped().state == State::starting_for_guest) {
        refuse_guest(reason);
    } else if (gone && gone.mapped().state == State::fresh) {
        // Workers that die as soon as they are ready must not be replaced at full speed.
        warm_again_at_ = now + rules_.first_backoff;
    }
}

std::optional<std::string> WorkerPolicy::problem() const {
    return backoff_ > rules_.first_backoff ? std::optional(start_failure_) : std::nullopt;
}

std::vector<Action> WorkerPolicy::decide(Time now) {
    next_decision_ = Time::max();
    enforce_time_limits(now);
    std::vector<Waiter> unserved = serve_waiters(now);
    const auto guests = std::erase_if(unserved, [](const Waiter& waiter) { return waiter.claim.is_guest; });
    start_workers_for_guests(static_cast<int>(guests), now);
    start_workers(unserved, now);
    enforce_budget();
    return std::exchange(actions_, {});
}

void WorkerPolicy::enforce_time_limits(Time now) {
    constexpr const char* too_slow = "The worker did not become ready in time. The device may be hung.";
    for (auto next = workers_.begin(); next != workers_.end();) {
        const auto [id, worker] = *next++;
        if ((worker.state == State::kept && has_come(worker.since + rules_.keep, now)) ||
            (worker.state == State::fresh_for_guest &&
             has_come(worker.since + rules_.finishing_limit, now)) ||
            (worker.state == State::finishing && rules_.keep == Duration::zero())) {
            kill(id);
        } else if (worker.state == State::finishing && has_come(worker.since + rules_.finishing_limit, now)) {
            kill(id, "It neither exited nor became ready after its run.");
        } else if (worker.state == State::starting && has_come(worker.since + rules_.starting_limit, now)) {
            note_start_failure(too_slow, now);
            kill(id, too_slow);
        } else if (worker.state == State::starting_for_guest &&
                   has_come(worker.since + rules_.starting_limit, now)) {
            refuse_guest(too_slow);
            kill(id, too_slow);
        }
    }
}

bool WorkerPolicy::is_held_exclusively() const {
    return std::ranges::any_of(slots_, [](const auto& slot) { return slot.second.claim.exclusive; }) ||
           std::ranges::any_of(jobs_, [](const auto& job) { return job.second.exclusive; });
}

std::vector<WorkerPolicy::Waiter> WorkerPolicy::waiters_with_slots() const {
    std::vector<Waiter> admitted;
    bool is_closed = is_held_exclusively();
    const auto is_of_no_job = [this](const auto& slot) { return !jobs_.contains(slot.second.run); };
    auto taken = static_cast<int>(jobs_.size()) + std::ranges::count_if(slots_, is_of_no_job);
    for (const Waiter& waiter : waiters_) {
        if (jobs_.contains(waiter.run)) {
            admitted.push_back(waiter);
        } else if (is_closed || taken >= (waiter.claim.exclusive ? 1 : waiter.claim.runs_at_once)) {
            is_closed = true;
        } else {
            admitted.push_back(waiter);
            ++taken;
            is_closed = waiter.claim.exclusive;
        }
    }
    return admitted;
}

std::vector<WorkerPolicy::Waiter> WorkerPolicy::serve_waiters(Time now) {
    std::vector<Waiter> unserved;
    std::map<PersonId, std::size_t> awaiting_own;
    for (const Waiter& waiter : waiters_with_slots()) {
        if (waiter.claim.need == Claim::Need::slot) {
            jobs_[waiter.run] = waiter.claim;
            quiet_since_.reset();
            actions_.emplace_back(StartJob{waiter.run});
            run_left(waiter.run);
            continue;
        }
        const bool takes_own = waiter.claim.need != Claim::Need::fresh_worker;
        std::vector<WorkerId> choice =
            takes_own ? own_in_state(State::kept, waiter) : std::vector<WorkerId>();
        if (choice.empty()) {
            if (takes_own && awaiting_own[waiter.person] < own_in_state(State::finishing, waiter).size() &&
                !has_come(waiter.since + rules_.finishing_wait, now)) {
                ++awaiting_own[waiter.person];
                continue;
            }
            choice = in_state(waiter.claim.is_guest ? State::fresh_for_guest : State::fresh);
            if (choice.empty()) {
                unserved.push_back(waiter);
                continue;
            }
            refill_at_ = now + rules_.refill_delay;
        }
        // The newest, so that workers which a person no longer needs grow old and go.
        workers_[choice.back()] = {.state = State::serving,
                                   .since = now,
                                   .person = waiter.person,
                                   .is_for_guest = waiter.claim.is_guest};
        slots_[choice.back()] = {waiter.run, waiter.claim};
        quiet_since_.reset();
        actions_.emplace_back(GiveWorker{choice.back(), waiter.run});
        run_left(waiter.run);
    }
    return unserved;
}

void WorkerPolicy::start_workers_for_guests(int guests, Time now) {
    for (int begun = count(State::starting_for_guest); begun < std::min(guests, rules_.most_starting);
         ++begun) {
        const WorkerId id{++started_};
        workers_[id] = {.state = State::starting_for_guest, .since = now};
        actions_.emplace_back(StartWorker{id, true});
        next_decision_ = std::min(next_decision_, now + rules_.starting_limit);
    }
}

/// A platform that does not start costs one run each time, and says nothing of the device's other workers.
void WorkerPolicy::refuse_guest(const std::string& reason) {
    const auto guest =
        std::ranges::find_if(waiters_, [](const Waiter& waiter) { return waiter.claim.is_guest; });
    if (guest != waiters_.end()) {
        actions_.emplace_back(RefuseRun{guest->run, reason});
        waiters_.erase(guest);
    }
}

void WorkerPolicy::start_workers(const std::vector<Waiter>& unserved, Time now) {
    const int starting = count(State::starting);
    if (!has_come(retry_at_, now)) {
        for (auto index = static_cast<std::size_t>(starting); index < unserved.size(); ++index) {
            actions_.emplace_back(RefuseRun{unserved[index].run, start_failure_});
            run_left(unserved[index].run);
        }
        return;
    }
    const int fresh = count(State::fresh);
    int wanted = static_cast<int>(unserved.size());
    if (fresh < warm_target() && !is_held_exclusively() && has_come(warm_again_at_, now) &&
        (fresh == 0 || has_come(refill_at_, now))) {
        wanted += warm_target() - fresh;
    }
    if (wanted == 0 && makes_room_for_spare(now)) {
        wanted = 1;
    }
    // After a failure, one worker finds out whether the trouble is over.
    wanted = backoff_ == Duration::zero() ? std::min(wanted, rules_.most_starting) : 1;
    for (int begun = starting; begun < wanted; ++begun) {
        const WorkerId id{++started_};
        workers_[id] = {.since = now};
        actions_.emplace_back(StartWorker{id});
        next_decision_ = std::min(next_decision_, now + rules_.starting_limit);
    }
}

bool WorkerPolicy::makes_room_for_spare(Time now) {
    if (rules_.most_spare == 0 || !slots_.empty() || !jobs_.empty() || fresh_bytes_ == 0) {
        return false;
    }
    quiet_since_ = quiet_since_.value_or(now);
    if (!has_come(std::max(*quiet_since_ + rules_.spare_delay, warm_again_at_), now)) {
        return false;
    }
    const auto has_room = [this] {
        return count(State::fresh) + count(State::kept) < warm_target() + rules_.most_spare &&
               idle_bytes() + fresh_bytes_ <= rules_.budget_bytes;
    };
    // A fresh worker serves anyone as quickly, so the next class does not wait behind the last one's.
    if (const std::vector<WorkerId> kept = in_state(State::kept);
        !has_room() && !kept.empty() &&
        has_come(workers_.at(kept.front()).since + rules_.kept_before_spare, now)) {
        kill(kept.front());
    }
    return has_room();
}

std::uint64_t WorkerPolicy::idle_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& [id, worker] : workers_) {
        bytes += worker.state == State::fresh || worker.state == State::kept ? worker.bytes : 0;
    }
    return bytes;
}

void WorkerPolicy::enforce_budget() {
    std::vector<WorkerId> idle = in_state(State::kept);
    const std::vector<WorkerId> fresh = in_state(State::fresh);
    idle.insert(idle.end(), fresh.begin(), fresh.end());
    // A worker that is starting for nobody in particular needs its room by the time it is ready.
    const auto unclaimed =
        static_cast<std::size_t>(std::max(count(State::starting) - static_cast<int>(waiters_.size()), 0));
    std::size_t remaining = idle.size() + unclaimed;
    for (const WorkerId id : idle) {
        const bool is_needed = workers_[id].state == State::fresh && count(State::fresh) <= warm_target();
        if (idle_bytes() + unclaimed * fresh_bytes_ <= rules_.budget_bytes || remaining == 1 || is_needed) {
            break;
        }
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

std::vector<WorkerId> WorkerPolicy::in_state(State state) const {
    std::vector<WorkerId> found;
    for (const auto& [id, worker] : workers_) {
        if (worker.state == state) {
            found.push_back(id);
        }
    }
    std::ranges::sort(found, {}, [this](WorkerId id) { return std::pair(workers_.at(id).since, id); });
    return found;
}

std::vector<WorkerId> WorkerPolicy::own_in_state(State state, const Waiter& waiter) const {
    std::vector<WorkerId> found = in_state(state);
    std::erase_if(found, [&](WorkerId id) {
        const Worker& worker = workers_.at(id);
        return worker.person != waiter.person || worker.is_for_guest != waiter.claim.is_guest;
    });
    return found;
}

int WorkerPolicy::warm_target() const {
    // The first worker shows how many fit.
    const std::uint64_t fit =
        fresh_bytes_ == 0 ? 1 : std::max<std::uint64_t>(rules_.budget_bytes / fresh_bytes_, 1);
    return static_cast<int>(std::min(static_cast<std::uint64_t>(rules_.warm), fit));
}

} // namespace warproom::node
