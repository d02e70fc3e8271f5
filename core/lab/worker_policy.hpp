#pragma once

#include "core/lab/ids.hpp"

#include <chrono>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace warproom::node {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;

/// Unique on its device.
enum class WorkerId : std::uint64_t {};

/// Of a device's memory. A class must fit, or each worker is put out just before its person comes back.
inline constexpr double default_budget_share = 0.25;
inline constexpr int most_spare_workers = 126;

struct WorkerRules {
    int warm = 2;       ///< fresh workers to have ready
    int most_spare = 0; ///< and up to this many more, in whatever room the budget has left
    Duration keep = std::chrono::seconds(900);
    std::uint64_t budget_bytes = 0; ///< for fresh and kept workers together; one always fits

    /// Starting a GPU worker holds driver locks, which would stall the short run that has just begun.
    Duration refill_delay = std::chrono::milliseconds(300);
    /// Spare workers start one at a time, once the device has had no run for this long.
    Duration spare_delay = std::chrono::seconds(1);
    /// After this long, a kept worker gives way to spare ones.
    Duration kept_before_spare = std::chrono::minutes(2);
    /// How long a run waits for its person's last worker to be wiped, rather than take a fresh one.
    Duration finishing_wait = std::chrono::milliseconds(10);
    Duration finishing_limit = std::chrono::seconds(5);
    Duration starting_limit = std::chrono::seconds(60);
    /// The driver makes contexts one at a time, so more at once only delays the first.
    int most_starting = 4;
    Duration first_backoff = std::chrono::milliseconds(250);
    Duration longest_backoff = std::chrono::seconds(10);
    /// What a worker counts for at least, since one that holds no device memory is still a process.
    std::uint64_t least_worker_bytes = std::uint64_t{64} << 20;
};

/// What a run asks of the device.
struct Claim {
    enum class Need {
        slot_and_worker,
        slot,         ///< a job
        worker,       ///< a program of a job, in the job's slot
        fresh_worker, ///< the same, and one that serves nobody else before or after
    };

    int runs_at_once = std::numeric_limits<int>::max();
    bool exclusive = false;
    Need need = Need::slot_and_worker;
    /// It speaks OpenCL on a device whose warm workers speak CUDA. It shares their slots, but its worker is
    /// started only when asked for.
    bool is_guest = false;
};

struct StartWorker {
    WorkerId worker{};
    bool is_for_guest = false;
};
struct GiveWorker {
    WorkerId worker{};
    RunId run{};
};
/// The policy has already forgotten it.
struct KillWorker {
    WorkerId worker{};
    std::string complaint; ///< empty when it is merely not wanted
};
struct RefuseRun {
    RunId run{};
    std::string reason;
};
/// It has its slot until `job_ended`.
struct StartJob {
    RunId run{};
};
using Action = std::variant<StartWorker, GiveWorker, KillWorker, RefuseRun, StartJob>;

/// Decides which workers one device has, and who gets which. It does no I/O and reads no clock: tell it what
/// has happened, then call `decide`. News of a worker that it does not know is ignored.
class WorkerPolicy {
public:
    explicit WorkerPolicy(const WorkerRules& rules) : rules_(rules) {}

    void run_arrived(RunId run, PersonId person, Time now, const Claim& claim = {});
    void run_left(RunId run);
    void worker_ready(WorkerId worker, std::uint64_t bytes, Time now);
    void run_ended(WorkerId worker, Time now);
    /// If it never became ready, `reason` is what waiting runs are told.
    void worker_gone(WorkerId worker, const std::string& reason, Time now);
    /// Until then, one that was killed or lost in a run may still hold the device, and so keeps its slot.
    void worker_exited(WorkerId worker) { slots_.erase(worker); }
    void job_ended(RunId run) { jobs_.erase(run); }

    /// Why workers cannot start, after a second failure in a row.
    std::optional<std::string> problem() const;

    std::vector<Action> decide(Time now);
    /// When `decide` is due again if nothing happens before.
    Time next_decision() const { return next_decision_; }

private:
    enum class State { starting, fresh, starting_for_guest, fresh_for_guest, serving, finishing, kept };
    struct Worker {
        State state = State::starting;
        Time since;
        PersonId person{}; ///< once it has served
        std::uint64_t bytes = 0;
        bool is_for_guest = false;
    };
    struct Waiter {
        RunId run{};
        PersonId person{};
        Time since;
        Claim claim;
    };

    struct Slot {
        RunId run{};
        Claim claim;
    };

    void enforce_time_limits(Time now);
    /// Those at the front for which there is a slot.
    std::vector<Waiter> waiters_with_slots() const;
    /// Gives workers to the runs that can have one, and returns those that need one to be started.
    std::vector<Waiter> serve_waiters(Time now);
    void start_workers(const std::vector<Waiter>& unserved, Time now);
    void start_workers_for_guests(int guests, Time now);
    void refuse_guest(const std::string& reason);
    bool makes_room_for_spare(Time now);
    void enforce_budget();
    std::uint64_t idle_bytes() const;
    bool is_held_exclusively() const;

    void kill(WorkerId worker, std::string complaint = {});
    void note_start_failure(const std::string& reason, Time now);
    /// Whether `moment` has come. If not, `decide` becomes due then.
    bool has_come(Time moment, Time now);
    /// Longest in that state first.
    std::vector<WorkerId> in_state(State state) const;
    /// Those of them that have served this waiter's person, in the API that it speaks.
    std::vector<WorkerId> own_in_state(State state, const Waiter& waiter) const;
    int count(State state) const { return static_cast<int>(in_state(state).size()); }
    int warm_target() const;

    WorkerRules rules_;
    std::map<WorkerId, Worker> workers_;
    std::vector<Waiter> waiters_;
    std::map<WorkerId, Slot> slots_;
    std::map<RunId, Claim> jobs_;
    std::vector<Action> actions_;
    std::uint64_t started_ = 0;
    std::uint64_t fresh_bytes_ = 0; ///< 0 until a worker has become ready
    Time next_decision_;
    Time refill_at_;
    std::optional<Time> quiet_since_;
    Time warm_again_at_;
    Time retry_at_;
    Duration backoff_{};
    std::string start_failure_;
};

} // namespace warproom::node
