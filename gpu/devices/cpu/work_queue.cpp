#include "gpu/devices/cpu/work_queue.hpp"

#include <sched.h>

#include <csignal>

namespace warproom::gpu::cpu {
namespace {

/// Sleeping and waking cost more than a small kernel, so each side watches the other for a moment first.
/// On the other's own core that would only keep it from running.
template <class Condition>
bool comes_true_soon(Condition condition, std::atomic<int>& own_core, const std::atomic<int>& other_core) {
    own_core = sched_getcpu();
    const auto limit = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
    while (!condition()) {
        if (own_core == other_core || std::chrono::steady_clock::now() > limit) {
            return false;
        }
    }
    return true;
}

} // namespace

std::thread start_device_thread(std::function<void()> body) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread thread(std::move(body));
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return thread;
}

WorkQueue::WorkQueue() : thread_(start_device_thread([this] { serve(); })) {}

WorkQueue::~WorkQueue() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    work_added_.notify_one();
    thread_.join();
}

WorkQueue::Position WorkQueue::add(std::function<void()> work) {
    {
        const std::lock_guard lock(mutex_);
        waiting_.push_back(std::move(work));
        ++added_;
    }
    work_added_.notify_one();
    return added_;
}

void WorkQueue::wait_for(Position position) {
    const auto reached = [&] { return has_reached(position); };
    if (!comes_true_soon(reached, caller_core_, server_core_)) {
        std::unique_lock lock(mutex_);
        awaited_ = position;
        work_done_.wait(lock, reached);
    }
}

bool WorkQueue::wait_for(Position position, std::chrono::milliseconds limit) {
    std::unique_lock lock(mutex_);
    awaited_ = position;
    return work_done_.wait_for(lock, limit, [&] { return has_reached(position); });
}

void WorkQueue::serve() {
    for (;;) {
        comes_true_soon([this] { return added_ > done_; }, server_core_, caller_core_);
        std::unique_lock lock(mutex_);
        work_added_.wait(lock, [this] { return closing_ || !waiting_.empty(); });
        if (closing_) {
            return;
        }
        const auto work = std::move(waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        work();
        lock.lock();
        if (++done_ == awaited_) {
            work_done_.notify_one();
        }
    }
}

} // namespace warproom::gpu::cpu
