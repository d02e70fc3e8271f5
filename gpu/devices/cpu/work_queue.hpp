#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace warproom::gpu::cpu {

/// Starts a thread that leaves the process's signals, such as SIGTERM, to the other threads.
std::thread start_device_thread(std::function<void()> body);

/// Does work on a thread of its own, one piece at a time, in the order given. That order satisfies every rule
/// of CUDA's streams and events, so all streams share one queue.
class WorkQueue {
public:
    /// Counts the work given so far, from 1.
    using Position = std::uint64_t;

    WorkQueue();
    /// Waits for the piece in hand, and drops the rest.
    ~WorkQueue();

    Position add(std::function<void()> work);
    Position end() const { return added_; }
    Position done() const { return done_; }
    bool has_reached(Position position) const { return done_ >= position; }
    void wait_for(Position position);
    /// False if it has not got there in time.
    bool wait_for(Position position, std::chrono::milliseconds limit);

private:
    void serve();

    std::mutex mutex_;
    std::condition_variable work_added_;
    std::condition_variable work_done_;
    std::deque<std::function<void()>> waiting_;
    std::atomic<Position> added_ = 0;
    std::atomic<Position> done_ = 0;
    std::atomic<int> caller_core_ = -1; ///< where each thread last waited
    std::atomic<int> server_core_ = -1;
    Position awaited_ = 0;
    bool closing_ = false;
    std::thread thread_;
};

} // namespace warproom::gpu::cpu
