#pragma once

#include "gpu/transport/socket.hpp"

namespace warproom::node {

/// Gathers the messages of Socket::send as they trickle in, so that no peer can make the node wait.
class MessageReader {
public:
    explicit MessageReader(std::uint32_t largest) : largest_(largest) {}

    /// Empty until a whole one has arrived. Reads nothing past its end. Throws Failure: unreachable at the
    /// end of the stream, protocol for a message that is too large.
    std::optional<Bytes> read(const Socket& socket) {
        if (!fill(socket, std::as_writable_bytes(std::span(&size_, 1)), size_read_)) {
            return std::nullopt;
        }
        if (size_ > largest_) {
            throw wire::Reader::malformed();
        }
        content_.resize(size_);
        if (!fill(socket, content_, content_read_)) {
            return std::nullopt;
        }
        size_read_ = content_read_ = 0;
        return std::exchange(content_, {});
    }

private:
    static bool fill(const Socket& socket, std::span<std::byte> whole, std::size_t& filled) {
        if (filled < whole.size()) {
            filled += socket.read_some(whole.subspan(filled));
        }
        return filled == whole.size();
    }

    std::uint32_t largest_;
    std::uint32_t size_ = 0;
    std::size_t size_read_ = 0;
    Bytes content_;
    std::size_t content_read_ = 0;
};

} // namespace warproom::node
