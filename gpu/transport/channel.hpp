#pragma once

#include "core/protocol/ticket.hpp"
#include "gpu/transport/socket.hpp"

#include <memory>

namespace warproom {

/// A run's encrypted byte stream: TLS 1.3, authenticated both ways by the run's pre-shared key. Large writes
/// are compressed when that is quicker than sending them whole.
/// After the handshake nothing here waits; each side decides for itself how to wait on `socket()`.
/// For one thread at a time. Failures are thrown as Failure (unreachable).
class Channel {
public:
    enum class Side { program, worker };

    /// Starts OpenSSL, which takes milliseconds: call it while waiting for something else.
    static void prepare(Side side);

    Channel(Side side, Socket socket, const SecretKey& key, Socket::Timeout handshake_limit);
    ~Channel();

    const Socket& socket() const;

    /// Keeps the bytes for `send_some`.
    void queue(ByteView data);
    /// Counted before compression, until all has been sent.
    std::size_t backlog() const;
    /// Hands the socket as much of the backlog as it takes; true once none is left.
    bool send_some();
    /// 0 when nothing has arrived.
    std::size_t receive_some(std::span<std::byte> into);

    /// Queueing this much between sends keeps the ciphertext in the processor's cache.
    static constexpr std::size_t ideal_backlog = 256 * 1024;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace warproom
