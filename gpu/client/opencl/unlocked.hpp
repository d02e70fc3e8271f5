#pragma once

#include <mutex>

namespace warproom::gpu::opencl {

/// Lets go of a lock that this thread holds, for as long as it lives.
class Unlocked {
public:
    explicit Unlocked(std::mutex& mutex) : mutex_(mutex) { mutex_.unlock(); }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
    ~Unlocked() { mutex_.lock(); }

private:
    std::mutex& mutex_;
};

} // namespace warproom::gpu::opencl
