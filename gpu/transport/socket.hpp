#pragma once

#include "core/protocol/wire.hpp"

#include <chrono>
#include <optional>
#include <string>
#include <utility>

namespace warproom {

/// A stream socket whose every wait has a limit. It is closed on exec and never raises SIGPIPE.
/// Failures are thrown as Failure (unreachable).
class Socket {
public:
    using Timeout = std::chrono::milliseconds;
    static constexpr Timeout no_limit{-1};
    static constexpr std::uint32_t largest_message = 64 * 1024;

    Socket() = default;
    /// Takes over the descriptor.
    explicit Socket(int descriptor);
    Socket(Socket&& other) noexcept : descriptor_(other.release()) {}
    Socket& operator=(Socket&& other) noexcept;
    ~Socket();

    /// With Nagle's algorithm off.
    static Socket connect_tcp(const std::string& host, int port, Timeout timeout);
    /// A leading '@' means the abstract namespace.
    static Socket connect_unix(const std::string& path);
    static Socket listen_unix(const std::string& path);
    static std::pair<Socket, Socket> make_pair();

    int descriptor() const { return descriptor_; }
    bool is_open() const { return descriptor_ >= 0; }
    int release() { return std::exchange(descriptor_, -1); }

    /// Empty when nobody came in time.
    std::optional<Socket> accept(Timeout timeout) const;
    void send_at_once() const;
    /// poll(2): the events that happened, or 0 once the time is up.
    short wait(short events, std::chrono::microseconds timeout) const;

    /// These never wait: 0 means "not now". The end of the stream is a Failure.
    std::size_t write_some(ByteView data) const;
    std::size_t read_some(std::span<std::byte> into) const;

    void write_all(ByteView data, Timeout timeout) const;
    void read_all(std::span<std::byte> into, Timeout timeout) const;

    /// A message is a 32-bit length and that many bytes of wire form. Nothing past its end is read.
    template <class Message>
    void send(const Message& message, Timeout timeout = std::chrono::seconds(5)) const {
        write_all(wire::encode(wire::encode(message)), timeout);
    }
    template <class Message>
    Message receive(Timeout timeout) const {
        return wire::decode<Message>(receive_message(timeout));
    }

    /// Over a Unix socket, gives the peer a descriptor of its own for `passed`.
    void send_descriptor(int passed) const;
    Socket receive_socket(Timeout timeout) const;

private:
    Bytes receive_message(Timeout timeout) const;
    void await(short events, std::chrono::steady_clock::time_point start, Timeout timeout) const;

    int descriptor_ = -1;
};

} // namespace warproom
