#pragma once

#include "core/lab/worker_policy.hpp"

#include <poll.h>

#include <algorithm>
#include <functional>

namespace warproom::node {

/// One turn of the node's loop: each part says what it is waiting for, and `wait` calls it back.
class PollRound {
public:
    /// Handlers run in the order in which they were given.
    void watch(int descriptor, short events, std::function<void()> handler) {
        watched_.push_back({descriptor, events, 0});
        handlers_.push_back(std::move(handler));
    }

    void wake_by(Time moment) { deadline_ = std::min(deadline_, moment); }

    void wait() {
        const Time now = Clock::now();
        const std::int64_t left = std::chrono::nanoseconds(std::max(deadline_, now) - now).count();
        const timespec limit{left / 1'000'000'000, left % 1'000'000'000};
        ::ppoll(watched_.data(), watched_.size(), deadline_ == Time::max() ? nullptr : &limit, nullptr);
        for (std::size_t index = 0; index < watched_.size(); ++index) {
            if (watched_[index].revents != 0) {
                handlers_[index]();
            }
        }
    }

private:
    std::vector<pollfd> watched_;
    std::vector<std::function<void()>> handlers_;
    Time deadline_ = Time::max();
};

} // namespace warproom::node
