#pragma once

#include "core/protocol/job_messages.hpp"
#include "gpu/transport/channel.hpp"

#include <poll.h>

namespace warproom::job {

/// After this long without a byte that was due, the other side counts as gone.
inline constexpr std::chrono::seconds silence_limit{30};

/// Whole messages on a job's TLS connection. Only the constructor waits. Throws as Channel does.
template <class Sent, class Received>
class Link {
public:
    Link(Channel::Side side, Socket socket, const SecretKey& key)
        : channel_(side, std::move(socket), key, silence_limit) {}

    const Socket& socket() const { return channel_.socket(); }
    /// What to poll for, once `receive` has given nothing.
    short events() const { return static_cast<short>(POLLIN | (is_sent() ? 0 : POLLOUT)); }

    void queue(const Sent& message) { channel_.queue(wire::encode(wire::encode(message))); }
    void send_some() { channel_.send_some(); }
    bool is_sent() const { return channel_.backlog() == 0; }
    bool is_full() const { return channel_.backlog() >= Channel::ideal_backlog; }

    /// Empty until a whole one has arrived.
    std::optional<Received> receive() {
        const auto message = receive_bytes();
        return message ? std::optional(wire::decode<Received>(*message)) : std::nullopt;
    }

    /// As `receive`, unread. They last until the next call.
    std::optional<ByteView> receive_bytes() {
        if (!fill(std::as_writable_bytes(std::span(&size_, 1)), size_read_)) {
            return std::nullopt;
        }
        if (size_ > Socket::largest_message) {
            throw wire::Reader::malformed();
        }
        content_.resize(size_);
        if (!fill(content_, content_read_)) {
            return std::nullopt;
        }
        size_read_ = content_read_ = 0;
        return content_;
    }

private:
    bool fill(std::span<std::byte> whole, std::size_t& filled) {
        for (std::size_t received = 1; filled < whole.size() && received != 0; filled += received) {
            received = channel_.receive_some(whole.subspan(filled));
        }
        return filled == whole.size();
    }

    Channel channel_;
    std::uint32_t size_ = 0;
    std::size_t size_read_ = 0;
    Bytes content_;
    std::size_t content_read_ = 0;
};

} // namespace warproom::job
