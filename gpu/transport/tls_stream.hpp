#pragma once

#include "gpu/transport/channel.hpp"

namespace warproom {

/// The encryption under a Channel, whose members say what these do.
class TlsStream {
public:
    using Side = Channel::Side;

    static void prepare(Side side);

    TlsStream(Side side, Socket socket, const SecretKey& key, Socket::Timeout handshake_limit);
    ~TlsStream();

    const Socket& socket() const;
    void queue(ByteView data);
    std::size_t backlog() const;
    bool send_some();
    std::size_t receive_some(std::span<std::byte> into);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace warproom
