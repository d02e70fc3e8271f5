#include "app/bench/loopback_link.hpp"

#include "app/bench/bench_rig.hpp"
#include "gpu/transport/socket.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <future>

namespace warproom::bench {
namespace {

constexpr int repeats = 7;

std::pair<Socket, Socket> connected_pair() {
    const Socket listener(::socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (::bind(listener.descriptor(), generic, size) != 0 || ::listen(listener.descriptor(), 1) != 0 ||
        ::getsockname(listener.descriptor(), generic, &size) != 0) {
        throw system_failure(Cause::internal, "Could not listen on loopback");
    }
    Socket near = Socket::connect_tcp("127.0.0.1", ntohs(address.sin_port), std::chrono::seconds(5));
    Socket far = listener.accept(std::chrono::seconds(5)).value();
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
double exchange_seconds(std::size_t size, int count) {
    constexpr std::size_t buffer_size = 256 * 1024;
    std::vector<double> times;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        const auto ends = connected_pair();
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
    return *median(times);
}

} // namespace

LoopbackLink measure_loopback() {
    constexpr std::size_t stream_size = std::size_t{256} << 20;
    return {exchange_seconds(1, 2000), stream_size / exchange_seconds(stream_size, 1)};
}

} // namespace warproom::bench
