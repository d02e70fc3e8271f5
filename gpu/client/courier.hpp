#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace warproom::gpu {

/// A thread that sends a batch which the program has left behind, within 200 us. While calls keep coming it
/// looks at short intervals, so that a call costs the program no system call; after a quiet spell it sleeps.
/// It runs until the process ends, so it must never be destroyed.
class Courier {
public:
    /// `deliver` runs on the courier's thread.
    explicit Courier(std::function<void()> deliver);

    /// The batch that is left to deliver, or 0.
    void watch(std::uint32_t batch) {
        batch_.store(batch);
        if (batch != 0 && is_asleep_.load()) {
            batch_.notify_one();
        }
    }

private:
    [[noreturn]] void run();

    std::function<void()> deliver_;
    std::atomic<std::uint32_t> batch_{0};
    std::atomic<bool> is_asleep_{false};
};

} // namespace warproom::gpu
