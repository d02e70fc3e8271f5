#include "server/worker/turns.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace warproom::gpu {
namespace {

/// Shown while a ticket is being drawn. It comes before any other, so that none is missed (Lamport's bakery).
constexpr std::uint64_t drawing = 1;

bool conflict(std::uint64_t one, std::uint64_t other) {
    return one != 0 && other != 0 && (one | other) % 2 == 1;
}

std::int64_t stamp(Turns::Clock::time_point time) {
    return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

} // namespace

Turns::Turns(TurnBoard& board, std::uint32_t seat, Bounds bounds) : bounds_(bounds) {
    if (seat < board.seats.size()) {
        board_ = &board;
        seat_ = &board.seats[seat];
    }
}

void Turns::draw(bool alone) {
    release();
    seat_->since = 0;
    seat_->ticket = drawing;
    tickets_seen_ = ++board_->tickets;
    ticket_ = std::max<std::uint64_t>(2 * tickets_seen_, 2) + (alone ? 1 : 0);
    seat_->ticket = ticket_;
    is_wanted_ = false;
}

Turns::Ahead Turns::look_ahead() const {
    Ahead ahead = Ahead::nobody;
    const auto longest_turn = is_alone() ? bounds_.longest_turn_before_timing : bounds_.longest_turn;
    for (const TurnBoard::Seat& other : board_->seats) {
        const std::uint64_t ticket = other.ticket;
        if (&other == seat_ || !conflict(ticket, ticket_)) {
            continue;
        }
        const std::int64_t since = other.since;
        const bool overstays = since != 0 && since < stamp(Clock::now() - longest_turn);
        if (!overstays && ticket < ticket_) {
            return Ahead::somebody;
        }
        ahead = since != 0 ? Ahead::overstayer : ahead;
    }
    return ahead;
}

void Turns::take(bool alone) {
    if (board_ == nullptr) {
        ticket_ = alone ? 3 : 2;
        return;
    }
    draw(alone);
    Ahead ahead = look_ahead();
    for (const auto start = Clock::now(); ahead == Ahead::somebody && waits_in_vain_ < 2;
         ahead = look_ahead()) {
        const auto waited = Clock::now() - start;
        if (waited > bounds_.longest_wait) {
            ++waits_in_vain_;
            break;
        }
        std::this_thread::sleep_for(std::clamp<Clock::duration>(waited / 16, std::chrono::microseconds(20),
                                                                std::chrono::milliseconds(1)));
    }
    if (ahead == Ahead::nobody) {
        waits_in_vain_ = 0;
    } else {
        ++board_->intrusions;
        is_disturbed_ = is_disturbed_ || alone;
    }
    intrusions_seen_ = board_->intrusions;
    begin();
}

void Turns::begin() {
    since_ = Clock::now();
    seat_->since = stamp(since_);
}

void Turns::release() {
    note_intrusions();
    if (std::exchange(ticket_, 0) != 0 && seat_ != nullptr) {
        seat_->ticket = 0;
    }
}

bool Turns::is_wanted(Clock::time_point now) {
    if (board_ == nullptr || is_wanted_) {
        return is_wanted_;
    }
    if (const std::uint64_t drawn = board_->tickets.load(std::memory_order_relaxed);
        std::exchange(tickets_seen_, drawn) != drawn) {
        is_wanted_ = std::ranges::any_of(board_->seats, [this](const TurnBoard::Seat& other) {
            return &other != seat_ && conflict(other.ticket, ticket_) && other.since == 0;
        });
    }
    if (!is_wanted_ && is_held() && now - since_ > std::chrono::milliseconds(1)) {
        begin();
    }
    return is_wanted_;
}

void Turns::note_intrusions() {
    if (board_ != nullptr && is_alone()) {
        const std::uint64_t count = board_->intrusions;
        is_disturbed_ = std::exchange(intrusions_seen_, count) != count || is_disturbed_;
    }
}

bool Turns::take_disturbance() {
    note_intrusions();
    return std::exchange(is_disturbed_, false);
}

void Turns::begin_run() {
    release();
    is_disturbed_ = false;
    waits_in_vain_ = 0;
}

} // namespace warproom::gpu
