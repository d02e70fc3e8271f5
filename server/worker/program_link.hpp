#pragma once

#include "gpu/calls/frames.hpp"
#include "gpu/transport/lane.hpp"

#include <functional>
#include <mutex>

namespace warproom::gpu {

/// The worker's end of a run's connection. Its waits end only with the connection; the watchdog ends that.
class ProgramLink {
public:
    /// Called while input is awaited. Says how long the link may sleep; empty means until input arrives.
    using WhileWaiting = std::function<std::optional<Nanoseconds>()>;

    ProgramLink(Socket socket, const SecretKey& key, const Socket& control);

    /// Takes the next lane that the node has passed on.
    void accept_lane(Lanes& lanes) const;

    void read(std::span<std::byte> into, const WhileWaiting& while_waiting);

    /// One frame holding both parts. Small frames stay queued until `flush`.
    void send(FrameKind kind, ByteView head, ByteView body = {});
    void flush();

    /// For the watchdog's thread. Never waits, and does nothing while other frames are on their way.
    void send_heartbeat();
    const Socket& socket() const { return channel_.socket(); }

private:
    std::size_t receive_some(std::span<std::byte> into);
    void drain();

    SecretKey key_;
    const Socket& control_;
    std::mutex mutex_;
    Channel channel_;
};

} // namespace warproom::gpu
