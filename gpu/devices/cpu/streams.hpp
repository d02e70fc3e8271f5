#pragma once

#include "gpu/devices/cpu/work_queue.hpp"
#include "gpu/devices/device_types.hpp"

#include <map>
#include <memory>

namespace warproom::gpu::cpu {

/// Streams and events, as places in the one queue that they all share. It knows nothing of faults.
class Streams {
public:
    Status create(StreamId stream);
    Status destroy(StreamId stream);
    Status query(StreamId stream) const;
    Status synchronize(StreamId stream);
    Status wait_for_event(StreamId stream, EventId event);

    Status create(EventId event, unsigned flags);
    Status destroy(EventId event);
    Status record(EventId event, StreamId stream);
    Status query(EventId event) const;
    Status synchronize(EventId event);
    Status elapsed_milliseconds(float& elapsed, EventId start, EventId end) const;

    /// Brief work on an idle device is done at once, which is sooner than it could be handed over.
    template <class Work>
    Status submit(StreamId stream, bool is_brief, Work work) {
        if (!ends_.contains(stream)) {
            return cudaErrorInvalidResourceHandle;
        }
        if (is_brief && queue_.has_reached(queue_.end())) {
            work();
        } else {
            ends_[stream] = queue_.add(std::move(work));
        }
        return cudaSuccess;
    }

    /// False if some work is left by then.
    bool finish_within(std::chrono::milliseconds limit) { return queue_.wait_for(queue_.end(), limit); }
    std::uint64_t work_done() const { return queue_.done(); }
    /// Leaves only the default stream.
    void clear();

private:
    using Clock = std::chrono::steady_clock;
    using Position = WorkQueue::Position;

    struct Event {
        bool is_timed = true;
        Position position = 0;
        std::shared_ptr<Clock::time_point> time; ///< null until recorded; the queue may outlive the event
    };

    /// The legacy default stream waits for the others.
    Position end_of(StreamId stream) const { return stream == StreamId{} ? queue_.end() : ends_.at(stream); }
    Status progress(Position position) const {
        return queue_.has_reached(position) ? cudaSuccess : cudaErrorNotReady;
    }

    std::map<StreamId, Position> ends_ = {{StreamId{}, 0}}; ///< where each stream's last work lies
    std::map<EventId, Event> events_;
    WorkQueue queue_;
};

} // namespace warproom::gpu::cpu
