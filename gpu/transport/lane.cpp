#include "gpu/transport/lane.hpp"

#include "core/protocol/data_path.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace warproom {

std::thread start_thread_without_signals(std::function<void()> body) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
        &before, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
    return std::thread(std::move(body));
}

Lane::Lane(Channel::Side side, Socket socket, const SecretKey& key) : socket_(::dup(socket.descriptor())) {
    std::packaged_task<std::unique_ptr<Channel>()> handshake(
        [side, owned = std::move(socket), key]() mutable {
            // The other end may first have to wait for a long kernel.
            return std::make_unique<Channel>(side, std::move(owned), key, std::chrono::hours(24));
        });
    handshake_ = handshake.get_future();
    jobs_.emplace_back(std::move(handshake));
    thread_ = start_thread_without_signals([this] { work(); });
}

Lane::~Lane() {
    {
        const std::lock_guard lock(mutex_);
        is_ending_ = true;
    }
    ::shutdown(socket_.descriptor(), SHUT_RDWR);
    changed_.notify_one();
    thread_.join();
}

std::future<void> Lane::send(ByteView data) {
    return add(Job([this, data]() mutable {
        while (!data.empty()) {
            const ByteView part = data.first(std::min(data.size(), Channel::ideal_backlog));
            data = data.subspan(part.size());
            channel().queue(part);
            while (!channel().send_some()) {
                socket_.wait(POLLOUT, Socket::no_limit);
            }
        }
    }));
}

std::future<void> Lane::receive(std::span<std::byte> into) {
    return add(Job([this, into]() mutable {
        while (!into.empty()) {
            const std::size_t received = channel().receive_some(into);
            into = into.subspan(received);
            if (received == 0) {
                socket_.wait(POLLIN, Socket::no_limit);
            }
        }
    }));
}

Channel& Lane::channel() {
    if (handshake_.valid()) {
        channel_ = handshake_.get();
    }
    if (!channel_) {
        throw Failure(Cause::unreachable, "A connection for large copies could not be made.");
    }
    return *channel_;
}

std::future<void> Lane::add(Job job) {
    std::future<void> done = job.get_future();
    {
        const std::lock_guard lock(mutex_);
        jobs_.push_back(std::move(job));
    }
    changed_.notify_one();
    return done;
}

void Lane::work() {
    for (;;) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return is_ending_ || !jobs_.empty(); });
        if (is_ending_) {
            return;
        }
        Job job = std::move(jobs_.front());
        jobs_.pop_front();
        lock.unlock();
        job();
    }
}

std::uint32_t useful_lanes() {
    if (const char* chosen = std::getenv("WARPROOM_LANES")) {
        return static_cast<std::uint32_t>(
            std::min<unsigned long>(std::strtoul(chosen, nullptr, 10), most_lanes));
    }
    constexpr int enough = 4;
    cpu_set_t cores;
    const int count = ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) / 2 : 0;
    return count < 2 ? 0 : static_cast<std::uint32_t>(std::min(count, enough));
}

} // namespace warproom
