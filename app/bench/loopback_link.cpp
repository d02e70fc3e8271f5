#include "app/bench/loopback_link.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <future>

namespace warproom::bench {
namespace {

constexpr int repeats = 7;
constexpr std::size_t stream_size = std::size_t{256} << 20;

std::pair<Socket, Socket> connected_pair(const Listener& listener, const char* by_way_of) {
    Socket near = Socket::connect_tcp(by_way_of, listener.port, std::chrono::seconds(5));
    Socket far = listener.socket.accept(std::chrono::seconds(5)).value();
    far.send_at_once();
    ::fcntl(near.descriptor(), F_SETFL, 0);
    ::fcntl(far.descriptor(), F_SETFL, 0);
    return {std::move(near), std::move(far)};
}

void send_bytes(const Socket& socket, const Bytes& buffer, std::size_t count) {
    while (count > 0) {
        const ssize_t sent =
            ::send(socket.descriptor(), buffer.data(), std::min(count, buffer.size()), MSG_NOSIGNAL);
        if (sent <= 0) {
            throw system_failure(Cause::internal, "Could not send on loopback");
        }
        count -= static_cast<std::size_t>(sent);
    }
}

void receive_bytes(const Socket& socket, Bytes& buffer, std::size_t count) {
    while (count > 0) {
        const ssize_t received =
            ::recv(socket.descriptor(), buffer.data(), std::min(count, buffer.size()), 0);
        if (received <= 0) {
            throw system_failure(Cause::internal, "Could not receive on loopback");
        }
        count -= static_cast<std::size_t>(received);
    }
}

/// The median time to send `size` bytes and get one back.
double exchange_seconds(const Listener& listener, const char* by_way_of, std::size_t size, int count) {
    constexpr std::size_t buffer_size = 256 * 1024;
    std::vector<double> times;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        const auto ends = connected_pair(listener, by_way_of);
        auto echo = std::async(std::launch::async, [&] {
            Bytes buffer(buffer_size);
            for (int i = 0; i < count; ++i) {
                receive_bytes(ends.second, buffer, size);
                send_bytes(ends.second, buffer, 1);
            }
        });
        Bytes buffer(buffer_size);
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < count; ++i) {
            send_bytes(ends.first, buffer, size);
            receive_bytes(ends.first, buffer, 1);
        }
        times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
                        count);
        echo.get();
    }
    std::ranges::sort(times);
    return times[repeats / 2];
}

} // namespace

Listener listen_on(const char* address, int port) {
    Socket socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in bound{.sin_family = AF_INET, .sin_port = htons(static_cast<std::uint16_t>(port))};
    ::inet_pton(AF_INET, address, &bound.sin_addr);
    auto* generic = reinterpret_cast<sockaddr*>(&bound);
    socklen_t size = sizeof bound;
    const int on = 1;
    ::setsockopt(socket.descriptor(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (::bind(socket.descriptor(), generic, size) != 0 || ::listen(socket.descriptor(), SOMAXCONN) != 0 ||
        ::getsockname(socket.descriptor(), generic, &size) != 0) {
        throw system_failure(Cause::internal, std::string("Could not listen on ") + address);
    }
    return {std::move(socket), ntohs(bound.sin_port)};
}

LoopbackLink measure_loopback() {
    const char* loopback = "127.0.0.1";
    const Listener listener = listen_on(loopback, 0);
    return {exchange_seconds(listener, loopback, 1, 2000),
            stream_size / exchange_seconds(listener, loopback, stream_size, 1)};
}

LoopbackLink measure_through(Relay& relay) {
    const Listener listener = listen_on("127.0.0.1", 0);
    relay.forward(listener.port);
    const LinkSettings& set = relay.settings();
    const int count = static_cast<int>(std::clamp(0.03 / set.round_trip_s, 3.0, 100.0));
    const auto round_trip_s = [&] { return exchange_seconds(listener, Relay::address, 1, count); };
    for (int round = 0; round < 2; ++round) {
        relay.shorten(round_trip_s() - set.round_trip_s);
    }
    LoopbackLink link{round_trip_s()};
    const auto size = std::min(static_cast<std::size_t>(set.bits_per_s / 8 * 0.15), stream_size);
    // One round trip goes on connecting, and one on the answer.
    const double stream_s = exchange_seconds(listener, Relay::address, size, 1);
    link.bytes_per_second =
        static_cast<double>(size) / std::max(stream_s - 2 * set.round_trip_s, stream_s / 2);
    return link;
}

} // namespace warproom::bench
