#include "gpu/transport/channel.hpp"

#include "gpu/transport/byte_queue.hpp"
#include "gpu/transport/packer.hpp"
#include "gpu/transport/tls_stream.hpp"

namespace warproom {
namespace {

using Clock = std::chrono::steady_clock;

/// The stream is cut into pieces, each behind one of these.
struct PieceHeader {
    std::uint32_t size = 0;
    std::uint32_t packed_size = 0; ///< 0 when it travels whole
};

class Sender {
public:
    explicit Sender(TlsStream& stream) : stream_(stream) {}

    void queue(ByteView data) {
        if (gathered_.size() + data.size() >= Packer::smallest_piece) {
            queue_gathered();
        }
        if (data.size() < Packer::smallest_piece) {
            gathered_.append(data);
            return;
        }
        while (!data.empty()) {
            const ByteView piece = data.first(std::min(data.size(), Packer::largest_piece));
            data = data.subspan(piece.size());
            const ByteView packed = packer_.pack(piece);
            if (timed_bytes_ == 0) {
                timed_since_ = Clock::now();
            }
            const std::size_t size = queue_piece(piece, packed);
            timed_bytes_ += size;
            saved_ += piece.size() - size;
        }
    }

    std::size_t backlog() const { return gathered_.size() + stream_.backlog() + saved_; }

    bool send_some() {
        queue_gathered();
        if (!stream_.send_some()) {
            return false;
        }
        if (timed_bytes_ != 0) {
            packer_.note_sent(std::exchange(timed_bytes_, 0), Clock::now() - timed_since_);
        }
        saved_ = 0;
        return true;
    }

private:
    std::size_t queue_piece(ByteView piece, ByteView packed) {
        const PieceHeader header{static_cast<std::uint32_t>(piece.size()),
                                 static_cast<std::uint32_t>(packed.size())};
        const ByteView body = packed.empty() ? piece : packed;
        stream_.queue(std::as_bytes(std::span(&header, 1)));
        stream_.queue(body);
        return body.size();
    }

    void queue_gathered() {
        if (gathered_.size() != 0) {
            gathered_.drop(queue_piece(gathered_.content(), {}));
        }
    }

    TlsStream& stream_;
    Packer packer_;
    ByteQueue gathered_; ///< small writes share a piece
    std::size_t saved_ = 0;
    std::size_t timed_bytes_ = 0;
    Clock::time_point timed_since_;
};

class Receiver {
public:
    explicit Receiver(TlsStream& stream) : stream_(stream) {}

    std::size_t receive_some(std::span<std::byte> into) {
        if (unpacked_.size() != 0) {
            return unpacked_.take(into);
        }
        if (into.empty() || (header_.size == 0 && !receive_header())) {
            return 0;
        }
        if (header_.packed_size == 0) {
            const std::size_t received =
                stream_.receive_some(into.first(std::min<std::size_t>(into.size(), header_.size)));
            header_.size -= static_cast<std::uint32_t>(received);
            return received;
        }
        if (!gather(header_.packed_size)) {
            return 0;
        }
        const std::size_t size = std::exchange(header_.size, 0);
        const bool fits = into.size() >= size;
        Packer::unpack(arrived_.content(), fits ? into.first(size) : unpacked_.room(size));
        arrived_.drop(arrived_.size());
        if (fits) {
            return size;
        }
        unpacked_.grow(size);
        return unpacked_.take(into);
    }

private:
    bool gather(std::size_t size) {
        while (arrived_.size() < size) {
            const std::size_t received = stream_.receive_some(arrived_.room(size - arrived_.size()));
            if (received == 0) {
                return false;
            }
            arrived_.grow(received);
        }
        return true;
    }

    bool receive_header() {
        if (!gather(sizeof header_)) {
            return false;
        }
        arrived_.take(std::as_writable_bytes(std::span(&header_, 1)));
        if (header_.size == 0 || header_.size > Packer::largest_piece || header_.packed_size > header_.size) {
            header_ = {};
            throw wire::Reader::malformed();
        }
        return true;
    }

    TlsStream& stream_;
    PieceHeader header_; ///< its size is what is still to come
    ByteQueue arrived_;  ///< part of a header, or of a packed piece
    ByteQueue unpacked_;
};

} // namespace

struct Channel::State {
    State(Side side, Socket socket, const SecretKey& key, Socket::Timeout handshake_limit)
        : stream(side, std::move(socket), key, handshake_limit) {}

    TlsStream stream;
    Sender sender{stream};
    Receiver receiver{stream};
};

void Channel::prepare(Side side) {
    TlsStream::prepare(side);
}

Channel::Channel(Side side, Socket socket, const SecretKey& key, Socket::Timeout handshake_limit)
    : state_(std::make_unique<State>(side, std::move(socket), key, handshake_limit)) {}

Channel::~Channel() = default;

const Socket& Channel::socket() const {
    return state_->stream.socket();
}

void Channel::queue(ByteView data) {
    state_->sender.queue(data);
}

std::size_t Channel::backlog() const {
    return state_->sender.backlog();
}

bool Channel::send_some() {
    return state_->sender.send_some();
}

std::size_t Channel::receive_some(std::span<std::byte> into) {
    return state_->receiver.receive_some(into);
}

} // namespace warproom
