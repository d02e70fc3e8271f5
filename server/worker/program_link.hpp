#pragma once

#include "gpu/calls/frames.hpp"
#include "gpu/transport/lane.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace warproom::gpu {

/// The worker's end of a run's connection. Its waits end only with the connection; the watchdog ends that.
class ProgramLink {
public:
    /// Called while input is awaited. Says how long the link may sleep; empty means until input arrives.
    using WhileWaiting = std::function<std::optional<Nanoseconds>()>;

    ProgramLink(Socket socket, const SecretKey& key, Socket::Timeout lane_patience = silence_limit);

    /// For the watchdog's thread: the node has passed on a lane.
    void offer_lane(Socket socket);
    /// Takes the next of those.
    void accept_lane(Lanes& lanes);

    void read(std::span<std::byte> into, const WhileWaiting& while_waiting);

    /// Whether input arrives within that time.
    bool await_input(Nanoseconds patience, const WhileWaiting& while_waiting);

    /// One frame holding both parts. Small frames stay queued until `flush`.
    void send(FrameKind kind, ByteView head, ByteView body = {});
    void flush();

    /// For the watchdog's thread. Does nothing while other frames are held up. False if the link is broken.
    bool send_between_frames(FrameKind kind, ByteView content);
    const Socket& socket() const { return channel_.socket(); }

private:
    std::size_t receive_some(std::span<std::byte> into);
    void drain();

    SecretKey key_;
    Socket::Timeout lane_patience_;
    std::mutex lanes_mutex_;
    std::condition_variable lane_offered_;
    std::deque<Socket> offered_lanes_;
    std::mutex mutex_;
    Channel channel_;
    std::optional<std::byte> peeked_;
};

} // namespace warproom::gpu
