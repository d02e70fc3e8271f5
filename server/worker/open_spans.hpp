#pragma once

#include "gpu/devices/device_types.hpp"

#include <set>

namespace warproom::gpu {

/// Whether a program may be timing what it does now: from when it records an event that keeps time, until it
/// asks for the time up to the latest.
class OpenSpans {
public:
    void created(EventId event) { timers_.insert(event); }
    void destroyed(EventId event) {
        timers_.erase(event);
        recorded_.erase(event);
    }

    void recorded(EventId event) {
        if (timers_.contains(event)) {
            recorded_.insert(event);
            latest_ = event;
            is_open_ = true;
            has_been_open_ = true;
        }
    }

    void asked(EventId start, EventId end) {
        // One that measures from an old start again may do so at any time.
        reuses_starts_ = reuses_starts_ || (is_open_ && !recorded_.contains(start));
        if (end == latest_ && !reuses_starts_) {
            recorded_.clear();
            is_open_ = false;
        }
    }

    bool is_open() const { return is_open_; }
    bool has_been_open() const { return has_been_open_; }

private:
    std::set<EventId> timers_;
    std::set<EventId> recorded_; ///< since the last span closed
    EventId latest_{};
    bool is_open_ = false;
    bool has_been_open_ = false;
    bool reuses_starts_ = false;
};

} // namespace warproom::gpu
