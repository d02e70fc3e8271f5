#pragma once

#include "gpu/transport/channel.hpp"

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

namespace warproom {

/// A thread that takes none of the process's signals: inside a student's program they are not ours.
std::thread start_thread_without_signals(std::function<void()> body);

/// A further connection of a run, with a thread of its own, that carries bare chunks one way. One core cannot
/// encrypt as fast as a fast link carries, so large copies are dealt over several lanes.
///
/// Jobs are done in order, and their memory must last until they end or the lane does. They wait without
/// limit: the run's main connection is the one that notices silence.
class Lane {
public:
    Lane(Channel::Side side, Socket socket, const SecretKey& key);
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;
    /// Abandons unfinished jobs.
    ~Lane();

    /// The future throws Failure if the connection does.
    std::future<void> send(ByteView data);
    std::future<void> receive(std::span<std::byte> into);

private:
    using Job = std::packaged_task<void()>;

    std::future<void> add(Job job);
    void work();
    Channel& channel();

    Socket socket_; ///< a copy of the channel's, by which its waits are ended
    std::future<std::unique_ptr<Channel>> handshake_;
    std::unique_ptr<Channel> channel_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> jobs_;
    bool is_ending_ = false;
    std::thread thread_;
};

/// The lanes of one direction. Both ends deal chunks in the same turn, so chunks need no labels.
class Lanes {
public:
    void add(Channel::Side side, Socket socket, const SecretKey& key) {
        lanes_.emplace_back(side, std::move(socket), key);
    }
    std::size_t size() const { return lanes_.size(); }
    Lane& next() { return lanes_.at(turn_++ % lanes_.size()); }
    void close() { lanes_.clear(); }

private:
    std::deque<Lane> lanes_;
    std::size_t turn_ = 0;
};

/// How many lanes each way this machine's cores can keep busy; 0 where lanes would not pay.
/// WARPROOM_LANES overrides it.
std::uint32_t useful_lanes();

} // namespace warproom
