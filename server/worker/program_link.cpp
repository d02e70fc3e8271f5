#include "server/worker/program_link.hpp"

#include "server/worker/timed_device.hpp"

#include <poll.h>

#include <thread>

namespace warproom::gpu {
namespace {

using namespace std::chrono_literals;

/// Waking from sleep costs as much as a round trip, and the next call usually comes sooner than this.
constexpr Nanoseconds spin_limit = 300us;

} // namespace

ProgramLink::ProgramLink(Socket socket, const SecretKey& key, Socket::Timeout lane_patience)
    : key_(key), lane_patience_(lane_patience),
      channel_(Channel::Side::worker, std::move(socket), key, silence_limit) {}

void ProgramLink::offer_lane(Socket socket) {
    const std::lock_guard lock(lanes_mutex_);
    offered_lanes_.push_back(std::move(socket));
    lane_offered_.notify_one();
}

void ProgramLink::accept_lane(Lanes& lanes) {
    std::unique_lock lock(lanes_mutex_);
    if (!lane_offered_.wait_for(lock, lane_patience_, [this] { return !offered_lanes_.empty(); })) {
        throw wire::Reader::malformed();
    }
    lanes.add(Channel::Side::worker, std::move(offered_lanes_.front()), key_);
    offered_lanes_.pop_front();
}

std::size_t ProgramLink::receive_some(std::span<std::byte> into) {
    if (peeked_) {
        into.front() = *std::exchange(peeked_, std::nullopt);
        return 1;
    }
    const std::lock_guard lock(mutex_);
    return channel_.receive_some(into);
}

bool ProgramLink::await_input(Nanoseconds patience, const WhileWaiting& while_waiting) {
    const Nanoseconds deadline = real_now() + patience;
    std::byte next{};
    while (receive_some({&next, 1}) == 0) {
        const Nanoseconds left = deadline - real_now();
        if (left <= 0ns) {
            return false;
        }
        socket().wait(POLLIN, std::chrono::ceil<std::chrono::microseconds>(
                                  std::min(left, while_waiting().value_or(left))));
    }
    peeked_ = next;
    return true;
}

void ProgramLink::read(std::span<std::byte> into, const WhileWaiting& while_waiting) {
    std::optional<Nanoseconds> starved_since;
    while (!into.empty()) {
        if (const std::size_t received = receive_some(into)) {
            into = into.subspan(received);
            starved_since.reset();
            continue;
        }
        const std::optional<Nanoseconds> sleep = while_waiting();
        if (!starved_since) {
            starved_since = real_now();
        } else if (real_now() - *starved_since < spin_limit) {
            std::this_thread::yield();
        } else {
            socket().wait(POLLIN,
                          sleep ? std::chrono::ceil<std::chrono::microseconds>(*sleep) : Socket::no_limit);
        }
    }
}

void ProgramLink::send(FrameKind kind, ByteView head, ByteView body) {
    const std::lock_guard lock(mutex_);
    FrameHeader header{kind, static_cast<std::uint32_t>(head.size() + body.size())};
    channel_.queue(bytes_of(header));
    channel_.queue(head);
    while (!body.empty()) {
        const ByteView part = body.first(std::min(body.size(), Channel::ideal_backlog));
        channel_.queue(part);
        body = body.subspan(part.size());
        if (channel_.backlog() >= Channel::ideal_backlog) {
            drain();
        }
    }
}

void ProgramLink::flush() {
    const std::lock_guard lock(mutex_);
    drain();
}

void ProgramLink::drain() {
    while (!channel_.send_some()) {
        socket().wait(POLLOUT, Socket::no_limit);
    }
}

bool ProgramLink::send_between_frames(FrameKind kind, ByteView content) {
    // The lock is held for long only by a sender, whose bytes say as much as a heartbeat.
    std::unique_lock lock(mutex_, std::defer_lock);
    for (int tries = 0; tries < 100 && !lock.try_lock(); ++tries) {
        std::this_thread::sleep_for(100us);
    }
    try {
        if (lock && channel_.send_some()) {
            FrameHeader header{kind, static_cast<std::uint32_t>(content.size())};
            channel_.queue(bytes_of(header));
            channel_.queue(content);
            channel_.send_some();
        }
        return true;
    } catch (const Failure&) {
        return false;
    }
}

} // namespace warproom::gpu
