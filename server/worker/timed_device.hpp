#pragma once

#include "core/protocol/data_path.hpp"
#include "gpu/calls/table.hpp"
#include "gpu/devices/device.hpp"
#include "server/worker/open_spans.hpp"
#include "server/worker/timeline.hpp"
#include "server/worker/turns.hpp"

#include <atomic>
#include <thread>
#include <utility>

namespace warproom::gpu {

inline Nanoseconds real_now() {
    return std::chrono::steady_clock::now().time_since_epoch();
}

/// What a call that queues does before it returns.
enum class Errand {
    any,       ///< perhaps the work itself, as a copy of pageable memory does
    passes_on, ///< only hands the work to the device
    marks,     ///< only hands it an event, which takes the device no time
};

/// A device, with the timeline that each call to it must keep up to date and the turn that each must have.
class TimedDevice {
public:
    /// Work that waits for a later call must not be awaited for ever.
    static constexpr std::chrono::seconds longest_drain{1};

    TimedDevice(Device& device, Turns& turns) : device_(device), turns_(turns) {}

    Device& device() const { return device_; }
    Timeline& timeline() { return timeline_; }

    /// In a span, the run has the device alone for its work. From the first, host time that batching squeezed
    /// out is put back.
    OpenSpans& spans() { return spans_; }
    bool is_timed() const { return spans_.is_open(); }

    /// Returns the time. The timeline leaves out a wait that finds the device idle, so only then is a timed
    /// turn given up.
    Nanoseconds take_turn() {
        resting_since_.reset();
        const Nanoseconds now = real_now();
        if (turns_.is_held() && turns_.is_alone() == is_timed() &&
            (!turns_.is_wanted(Turns::Clock::time_point(now)) ||
             (is_timed() && (turns_.held_for() < fair_turn || poll_busy())))) {
            return now;
        }
        for (const Nanoseconds start = real_now();
             turns_.is_wanted() && poll_busy() && real_now() - start < longest_drain;) {
            std::this_thread::sleep_for(timeline_.polling_interval(real_now()));
        }
        turns_.take(is_timed());
        return real_now();
    }

    /// Before the worker looks away for long: time in which the device stands idle unseen stays in a span.
    void watch_until_idle(Nanoseconds patience) {
        for (const Nanoseconds start = real_now(); poll_busy() && real_now() - start < patience;) {
            std::this_thread::yield();
        }
    }

    /// While the worker waits for the program. Says how soon to call again; empty if there is no need.
    std::optional<Nanoseconds> rest() {
        if (poll_busy()) {
            return timeline_.polling_interval(real_now());
        }
        if (turns_.is_alone() && is_timed()) {
            resting_since_ = resting_since_.value_or(real_now());
            if (const Nanoseconds left = *resting_since_ + linger - real_now(); left.count() > 0) {
                return left;
            }
        }
        turns_.release();
        return std::nullopt;
    }

    void call_arrived(Nanoseconds host) {
        ++call_;
        timeline_.call_arrived(host);
    }
    /// Those that have ended since this was last called, up to the most that a run's trace holds.
    std::vector<BusySpell> take_spells() { return std::exchange(spells_, {}); }

    /// These two are for any thread.
    Pulse pulse() const {
        return {calls_, busy_since_.load() != not_busy, idle_spells_ + device_.work_done()};
    }
    Nanoseconds busy_so_far() const {
        const Nanoseconds since = busy_since_;
        return busy_before_.load() + (since == not_busy ? Nanoseconds() : real_now() - since);
    }

    /// Looks at the device if it may be busy; a fault counts as idle.
    bool poll_busy() {
        if (timeline_.is_busy()) {
            const bool is_busy = device_.query() == cudaErrorNotReady;
            timeline_.observed(is_busy, real_now());
            if (!is_busy) {
                if (has_only_marks_) {
                    timeline_.ended_work_was_marks();
                }
                end_spell(timeline_.busy_time() - busy_before_.load());
                busy_since_ = not_busy;
                busy_before_ = timeline_.busy_time();
                ++idle_spells_;
            }
        }
        return timeline_.is_busy();
    }

    template <Effect CallEffect, class Action>
    Status perform(const Action& action, Errand errand = Errand::any) {
        ++calls_;
        if constexpr (CallEffect == Effect::moves) {
            return action();
        }
        constexpr bool needs_turn = CallEffect != Effect::waits && CallEffect != Effect::polls;
        Nanoseconds start = needs_turn ? take_turn() : real_now();
        bool finds_idle = false;
        if constexpr (CallEffect == Effect::queues) {
            const Nanoseconds not_before = end_of_wait(errand, start);
            while (start < not_before && timeline_.is_busy()) {
                poll_busy();
                start = real_now();
            }
            finds_idle = !timeline_.is_busy();
            has_only_marks_ = errand == Errand::marks && (finds_idle || has_only_marks_);
            last_work_ = errand == Errand::marks ? last_work_ : start;
            if (finds_idle) {
                busy_since_ = start;
                spell_.first_call = call_;
            }
            spell_.last_call = call_;
            timeline_.work_starts(start);
        }
        const Status status = action();
        if (CallEffect == Effect::waits || (CallEffect == Effect::polls && status == cudaSuccess)) {
            timeline_.waited(start, real_now());
            poll_busy();
        } else {
            const Nanoseconds duration = real_now() - start;
            timeline_.device_call_took(duration);
            if (finds_idle && errand != Errand::any) {
                timeline_.forgive_cold_call(duration);
            }
        }
        return status;
    }

private:
    static constexpr std::chrono::microseconds pace_tolerance{3};
    /// A timed turn outlasts short gaps: switching the GPU back to this run would be counted in its span.
    static constexpr std::chrono::microseconds linger{500};
    static constexpr std::chrono::milliseconds fair_turn{20};
    static constexpr Nanoseconds not_busy{-1};
    /// The driver leaves the caches when it has been given no work for this long.
    static constexpr std::chrono::microseconds cooling{500};
    static constexpr std::chrono::milliseconds longest_marking{1};

    /// Until when a call that queues should wait for a busy device.
    Nanoseconds end_of_wait(Errand errand, Nanoseconds now) const {
        if (!spans_.has_been_open()) {
            return now;
        }
        // A cold call can be forgiven only if the device is known to idle through it. After a switch from
        // another run, it may take an event later than the call ends.
        const bool awaits_marks =
            has_only_marks_ && errand == Errand::passes_on && now - last_work_ > cooling;
        return std::max(timeline_.earliest_start() - pace_tolerance,
                        awaits_marks ? now + longest_marking : now);
    }

    void end_spell(Nanoseconds length) {
        // The chunks of one copy are many spells.
        if (!spells_.empty() && spells_.back().first_call == spell_.last_call) {
            spells_.back().length_ns += length.count();
        } else if (spell_count_ < Trace::most_spells) {
            ++spell_count_;
            spells_.push_back({spell_.first_call, spell_.last_call, length.count()});
        }
    }

    Device& device_;
    Timeline timeline_;
    Turns& turns_;
    OpenSpans spans_;
    std::optional<Nanoseconds> resting_since_;
    bool has_only_marks_ = false; ///< the device has been given nothing else since it was idle
    Nanoseconds last_work_{};
    std::uint32_t call_ = 0;
    BusySpell spell_;
    std::vector<BusySpell> spells_;
    std::uint32_t spell_count_ = 0;
    std::atomic<std::uint64_t> calls_ = 0;
    std::atomic<std::uint64_t> idle_spells_ = 0;
    std::atomic<Nanoseconds> busy_since_ = not_busy;
    std::atomic<Nanoseconds> busy_before_{};
};

} // namespace warproom::gpu
