#include "app/bench/relay.hpp"

#include "app/bench/loopback_link.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <thread>

namespace warproom::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;

constexpr std::size_t frame_payload = 1448;
constexpr std::size_t frame_overhead = 90;
/// How far ahead a connection may book the wire. It stands for a switch's buffer, and keeps the wire full
/// while a thread is late.
constexpr auto backlog = 2ms;

Clock::duration duration_of(double seconds) {
    return std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
}

/// One direction of the link.
class Wire {
public:
    explicit Wire(const LinkSettings& settings)
        : bits_per_s_(settings.bits_per_s), delay_s_(settings.round_trip_s / 2) {}

    /// A tenth of a millisecond's worth.
    std::size_t parcel_size() const {
        const auto frames = static_cast<std::size_t>(bits_per_s_ / 8 * 1e-4) / frame_payload;
        return frame_payload * std::clamp<std::size_t>(frames, 1, 256);
    }
    Clock::duration delay() const { return duration_of(delay_s_); }
    void shorten(double seconds) { delay_s_ = std::max(delay_s_ - seconds, 0.0); }

    /// When the last of these bytes will have been sent.
    Time book(std::size_t size) {
        const std::size_t framed = size + (size + frame_payload - 1) / frame_payload * frame_overhead;
        const std::scoped_lock lock(mutex_);
        return free_at_ = std::max(free_at_, Clock::now()) +
                          duration_of(8 * static_cast<double>(framed) / bits_per_s_);
    }

private:
    double bits_per_s_;
    std::atomic<double> delay_s_;
    std::mutex mutex_;
    Time free_at_;
};

/// One direction of one connection.
class Flow {
public:
    Flow(const Socket& from, const Socket& to, Wire& wire) : from_(from), to_(to), wire_(wire) {}

    /// Until the stream has ended, or cannot be passed on.
    void carry() {
        try {
            while (is_open_ || !parcels_.empty()) {
                step();
            }
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): the other flow passes on the end.
        }
        ::shutdown(to_.descriptor(), SHUT_WR);
    }

private:
    struct Parcel {
        Bytes buffer;
        std::size_t size = 0;
        Time due;
    };

    void step() {
        const Time now = Clock::now();
        const Time due = parcels_.empty() ? Time::max() : parcels_.front().due;
        if (due <= now) {
            to_.write_all(ByteView(parcels_.front().buffer).first(parcels_.front().size), Socket::no_limit);
            spare_.push_back(std::move(parcels_.front().buffer));
            parcels_.pop_front();
        } else if (!is_open_ || now < sent_by_ - backlog) {
            std::this_thread::sleep_until(is_open_ ? std::min(due, sent_by_ - backlog) : due);
        } else if (from_.wait(POLLIN, parcels_.empty()
                                          ? Socket::no_limit
                                          : std::chrono::ceil<std::chrono::microseconds>(due - now)) != 0) {
            take_parcel();
        }
    }

    void take_parcel() {
        if (spare_.empty()) {
            spare_.emplace_back(wire_.parcel_size());
        }
        try {
            const std::size_t size = from_.read_some(spare_.back());
            sent_by_ = wire_.book(size);
            parcels_.push_back({std::move(spare_.back()), size, sent_by_ + wire_.delay()});
            spare_.pop_back();
        } catch (const Failure&) {
            is_open_ = false;
        }
    }

    const Socket& from_;
    const Socket& to_;
    Wire& wire_;
    bool is_open_ = true;
    Time sent_by_;
    std::deque<Parcel> parcels_;
    std::vector<Bytes> spare_;
};

} // namespace

struct Relay::Parts {
    explicit Parts(const LinkSettings& settings) : to_server(settings), to_clients(settings) {}

    void connect(const Socket& client, int port, const std::stop_token& stop) {
        const Time shaken_hands = Clock::now() + to_server.delay() + to_clients.delay();
        const Socket server = Socket::connect_tcp("127.0.0.1", port, 5s);
        client.send_at_once();
        const std::stop_callback on_stop(stop, [&] {
            ::shutdown(client.descriptor(), SHUT_RDWR);
            ::shutdown(server.descriptor(), SHUT_RDWR);
        });
        const std::jthread answers([&] { Flow(server, client, to_clients).carry(); });
        std::this_thread::sleep_until(shaken_hands);
        Flow(client, server, to_server).carry();
    }

    void listen(const Socket& listener, int port, const std::stop_token& stop) {
        // The default of 50 us is a third of the delay. Threads inherit this.
        ::prctl(PR_SET_TIMERSLACK, 1);
        struct Connection {
            std::atomic<bool> has_ended = false;
            std::jthread thread;
        };
        std::list<Connection> connections;
        while (!stop.stop_requested()) {
            std::optional<Socket> accepted = listener.accept(100ms);
            connections.remove_if([](const Connection& one) { return one.has_ended.load(); });
            if (!accepted) {
                continue;
            }
            Connection& connection = connections.emplace_back();
            connection.thread = std::jthread([&, port, client = std::move(*accepted)]() mutable {
                try {
                    connect(Socket(std::move(client)), port, stop);
                } catch (const Failure&) { // NOLINT(bugprone-empty-catch): the client sees its socket close.
                }
                connection.has_ended = true;
            });
        }
    }

    Wire to_server;
    Wire to_clients;
    std::map<int, std::jthread> listeners;
};

Relay::Relay(const LinkSettings& settings) : settings_(settings), parts_(std::make_unique<Parts>(settings)) {}

Relay::~Relay() {
    for (auto& [port, listener] : parts_->listeners) {
        listener.request_stop();
    }
}

void Relay::forward(int port) {
    if (parts_->listeners.contains(port)) {
        return;
    }
    parts_->listeners[port] = std::jthread([this, port, listener = listen_on(address, port).socket](
                                               const std::stop_token& stop) {
        try {
            parts_->listen(listener, port, stop);
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): out of descriptors; clients are refused.
        }
    });
}

void Relay::shorten(double seconds) {
    parts_->to_server.shorten(seconds / 2);
    parts_->to_clients.shorten(seconds / 2);
}

} // namespace warproom::bench
