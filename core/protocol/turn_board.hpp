#pragma once

// Memory that a node shares with the workers of one device, by which they take turns on it.

#include <array>
#include <atomic>
#include <cstdint>

namespace warproom {

/// All zero when nobody wants the device. A worker can write all of it, so whatever it holds may cost another
/// only a bounded wait.
struct TurnBoard {
    struct Seat {
        /// 0 for none. Twice the place in line, plus 1 if the turn is to be had alone.
        std::atomic<std::uint64_t> ticket;
        /// When its turn began, in nanoseconds of the steady clock; 0 while it waits.
        std::atomic<std::int64_t> since;
    };

    std::atomic<std::uint64_t> tickets;    ///< how many have been drawn
    std::atomic<std::uint64_t> intrusions; ///< how often a worker has gone ahead out of turn
    std::array<Seat, 255> seats;
};

/// The node's first message to a worker. The board's descriptor follows it.
struct TakeSeat {
    std::uint32_t seat = 0; ///< beyond the last when all are taken
};

} // namespace warproom
