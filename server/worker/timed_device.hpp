#pragma once

#include "gpu/calls/table.hpp"
#include "gpu/devices/device.hpp"
#include "server/worker/timeline.hpp"

namespace warproom::gpu {

inline Nanoseconds real_now() {
    return std::chrono::steady_clock::now().time_since_epoch();
}

/// A device, and the timeline that each call to it must keep up to date.
class TimedDevice {
public:
    explicit TimedDevice(Device& device) : device_(device) {}

    Device& device() const { return device_; }
    Timeline& timeline() { return timeline_; }

    /// From now on host time that batching squeezed out is put back, since events may be timing it.
    void keep_pace() { keeps_pace_ = true; }

    /// Looks at the device if it may be busy; a fault counts as idle.
    bool poll_busy() {
        if (timeline_.is_busy()) {
            const bool is_busy = device_.query() == cudaErrorNotReady;
            timeline_.observed(is_busy, real_now());
        }
        return timeline_.is_busy();
    }

    template <Effect CallEffect, class Action>
    Status perform(const Action& action) {
        if constexpr (CallEffect == Effect::moves) {
            return action();
        }
        Nanoseconds start = real_now();
        if constexpr (CallEffect == Effect::queues) {
            while (keeps_pace_ && start + pace_tolerance < timeline_.earliest_start() && poll_busy()) {
                start = real_now();
            }
            timeline_.work_starts(start);
        }
        const Status status = action();
        if (CallEffect == Effect::waits || (CallEffect == Effect::polls && status == cudaSuccess)) {
            timeline_.waited(start, real_now());
            poll_busy();
        } else {
            timeline_.device_call_took(real_now() - start);
        }
        return status;
    }

private:
    static constexpr std::chrono::microseconds pace_tolerance{3};

    Device& device_;
    Timeline timeline_;
    bool keeps_pace_ = false;
};

} // namespace warproom::gpu
