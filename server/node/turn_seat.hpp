#pragma once

#include "core/protocol/turn_board.hpp"
#include "gpu/transport/socket.hpp"

namespace warproom::node {

/// One worker's seat on its device's TurnBoard. It is cleared when this ends, so that a worker that died in
/// its turn holds nobody up. For any thread.
class TurnSeat {
public:
    explicit TurnSeat(const std::string& device_key);
    TurnSeat(const TurnSeat&) = delete;
    TurnSeat& operator=(const TurnSeat&) = delete;
    ~TurnSeat();

    void give_to(const Socket& worker) const;

private:
    struct Board;

    Board* board_;
    std::uint32_t index_ = 0;
};

} // namespace warproom::node
