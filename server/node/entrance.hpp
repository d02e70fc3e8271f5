#pragma once

#include "core/protocol/data_path.hpp"
#include "server/machine/membership.hpp"
#include "server/node/message_reader.hpp"
#include "server/node/poll_round.hpp"
#include "server/node/used_tickets.hpp"

#include <list>

namespace warproom::node {

inline constexpr int usual_port = 7471;

struct Port {
    Socket listener;
    int number = 0;
    bool is_on_every_address = false;
};

/// An empty address means all of them. With no number, takes the usual one, or a free one if that is in use.
Port open_port(const std::string& address, std::optional<int> number);

/// A program whose ticket is good.
struct Arrival {
    Socket socket;
    Ticket ticket;
    SecretKey run_key{};
    Time since;
    bool is_lane = false;
    Claim::Need need = Claim::Need::slot_and_worker;
};

/// False if the peer has gone, or is not reading.
template <class Message>
bool try_send(const Socket& socket, const Message& message) {
    try {
        socket.send(message, Socket::Timeout::zero());
        return true;
    } catch (const Failure&) {
        return false;
    }
}

/// Sends a last message, if the peer is still there to hear it.
void refuse(const Socket& socket, const std::string& reason);

/// The node's port: reads each connection's Knock, and refuses all but those with a good, unused ticket.
class Entrance {
public:
    Entrance(Socket listener, const Membership& membership, UsedTickets used_tickets,
             std::function<void(Arrival)> on_arrival);

    void prepare(PollRound& round);

private:
    struct Caller {
        Socket socket; ///< closed once it has been dealt with
        MessageReader reader;
        Time since;
    };

    void accept();
    void listen_to(Caller& caller);
    Arrival check_knock(ByteView message);
    void log_refusal(const std::string& reason);

    Socket listener_;
    const Membership& membership_;
    std::function<void(Arrival)> on_arrival_;
    std::list<Caller> callers_;
    UsedTickets used_tickets_;
    Time accept_again_at_;
    Time log_again_at_;
};

} // namespace warproom::node
