#pragma once

#include "core/protocol/turn_board.hpp"

#include <chrono>
#include <optional>

namespace warproom::gpu {

/// A worker's side of taking turns on its device. Runs that time nothing use it together; one that times its
/// work has it alone. Turns go in the order in which they were asked for, and every wait is bounded.
class Turns {
public:
    using Clock = std::chrono::steady_clock;

    struct Bounds {
        /// Work that is not timed does not wait for a turn that has lasted longer.
        Clock::duration longest_turn = std::chrono::seconds(1);
        /// A run that has waited so long twice in a row waits no more, until it finds the device free.
        Clock::duration longest_wait = std::chrono::seconds(5);
        /// Timed work has more to lose by going ahead, and several runs' kernels may have to end first.
        Clock::duration longest_turn_before_timing = std::chrono::seconds(4);
    };

    /// Without a board, the device is taken to be this worker's own.
    Turns() = default;
    Turns(TurnBoard& board, std::uint32_t seat, Bounds bounds);

    /// Gives up any turn that it has, and waits for the next.
    void take(bool alone);
    void release();

    bool is_held() const { return ticket_ != 0; }
    bool is_alone() const { return ticket_ % 2 == 1; }
    Clock::duration held_for() const { return Clock::now() - since_; }
    /// Whether another is waiting for this turn to end. Cheap enough for every call. A turn that nobody wants
    /// begins anew, as its holder has shown that it would give way.
    bool is_wanted(Clock::time_point now = Clock::now());

    /// Whether, since this was last asked, another used the device during a turn that was to be had alone.
    bool take_disturbance();
    void begin_run();

private:
    enum class Ahead { nobody, overstayer, somebody };

    void draw(bool alone);
    Ahead look_ahead() const;
    void begin();
    void note_intrusions();

    TurnBoard* board_ = nullptr;
    TurnBoard::Seat* seat_ = nullptr;
    Bounds bounds_;
    std::uint64_t ticket_ = 0;
    Clock::time_point since_;
    std::uint64_t tickets_seen_ = 0;
    std::uint64_t intrusions_seen_ = 0;
    bool is_wanted_ = false;
    bool is_disturbed_ = false;
    int waits_in_vain_ = 0;
};

} // namespace warproom::gpu
