#include "server/worker/timeline.hpp"

#include <algorithm>

namespace warproom::gpu {

using namespace std::chrono_literals;

void Timeline::call_arrived(Nanoseconds host) {
    constexpr Nanoseconds longest_run = std::chrono::hours(24 * 365);
    host = std::clamp(host, host_, longest_run);
    local_now_ += host - host_;
    host_ = host;
}

void Timeline::device_call_took(Nanoseconds duration) {
    local_now_ += duration;
    in_device_ += duration;
}

void Timeline::work_starts(Nanoseconds now) {
    if (!is_busy_) {
        // Locally, earlier work might still be running, and this would queue behind it.
        shift_ = std::max(local_now_, busy_until_ + shift_) - now;
        earlier_busy_time_ = busy_time();
        busy_since_ = now;
        is_busy_ = true;
    }
    busy_until_ = now;
}

void Timeline::forgive_cold_call(Nanoseconds duration) {
    constexpr Nanoseconds warm_call = 5us;
    const Nanoseconds excess = std::clamp<Nanoseconds>(duration - warm_call, 0us, 50us);
    local_now_ -= excess;
    shift_ -= excess;
}

void Timeline::waited(Nanoseconds start, Nanoseconds now) {
    if (is_busy_) {
        busy_until_ = now;
    }
    local_now_ = std::max(local_now_, busy_until_ + shift_);
    in_device_ += now - start;
}

void Timeline::observed(bool is_busy, Nanoseconds now) {
    if (is_busy_) {
        // Work that has ended did so at some time since the last look.
        busy_until_ = is_busy ? now : busy_until_ + (now - busy_until_) / 2;
        is_busy_ = is_busy;
    }
}

void Timeline::ended_work_was_marks() {
    // The way to the device and back. Any longer delay made the events' stamps late too, and so has to stay.
    constexpr Nanoseconds there_and_back = 5us;
    busy_until_ = std::max(busy_since_, busy_until_ - there_and_back);
}

Nanoseconds Timeline::polling_interval(Nanoseconds now) const {
    return std::clamp<Nanoseconds>((now - busy_since_) / 32, 20us, 2ms);
}

Nanoseconds Timeline::busy_time() const {
    return earlier_busy_time_ + (busy_until_ - busy_since_);
}

} // namespace warproom::gpu
