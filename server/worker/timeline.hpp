#pragma once

#include "gpu/calls/frames.hpp"

namespace warproom::gpu {

/// Works out when things would have happened beside a local GPU, so that event timings leave out the network.
///
/// "Local time" advances with the program's own host time, with time inside device calls, and with waits for
/// the device's work, but never with the network. While the device is busy its work runs just as it would
/// locally, so local time is real time plus a fixed shift. Each time it starts again from idle, the shift is
/// set anew. An event's true time is the device's stamp plus the shift under which it was recorded.
///
/// Pure: every `now` is the worker's real clock.
class Timeline {
public:
    /// The next call was made when the program's own clock read `host`.
    void call_arrived(Nanoseconds host);
    /// A device call that did not wait for queued work took this long.
    void device_call_took(Nanoseconds duration);
    /// The device is about to be given work.
    void work_starts(Nanoseconds now);
    /// The call that has just given an idle device its work took this long, though it only had to pass that
    /// on. The driver's code and data have left the caches while the worker slept or decrypted, which costs
    /// tens of microseconds that the program did not cause. What a call takes beyond those, such as loading a
    /// kernel, stays.
    void forgive_cold_call(Nanoseconds duration);
    /// A wait for queued work, begun at `start`, has returned.
    void waited(Nanoseconds start, Nanoseconds now);
    /// The device was asked whether it has work.
    void observed(bool is_busy, Nanoseconds now);

    /// The work that has just been seen to end was only events. A local program would not have waited for
    /// them.
    void ended_work_was_marks();

    /// Batching squeezes out short stretches of host time. Work given to a busy device before this real time
    /// would run sooner than it would locally.
    Nanoseconds earliest_start() const { return local_now_ - shift_; }
    Nanoseconds shift() const { return shift_; }
    bool is_busy() const { return is_busy_; }
    /// How long to sleep before the next look at a busy device, for an error of about 2%.
    Nanoseconds polling_interval(Nanoseconds now) const;

    Nanoseconds in_device() const { return in_device_; }
    Nanoseconds busy_time() const;

private:
    Nanoseconds host_{};
    Nanoseconds local_now_{};
    Nanoseconds shift_{};
    bool is_busy_ = false;
    Nanoseconds busy_since_{};
    Nanoseconds busy_until_{}; ///< when last known to be busy; once idle, when the work ended
    Nanoseconds earlier_busy_time_{};
    Nanoseconds in_device_{};
};

} // namespace warproom::gpu
