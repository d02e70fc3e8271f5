#include "gpu/devices/cpu/streams.hpp"

#include <algorithm>

namespace warproom::gpu::cpu {
namespace {

constexpr Status bad_handle = cudaErrorInvalidResourceHandle;

} // namespace

Status Streams::create(StreamId stream) {
    return ends_.emplace(stream, 0).second ? cudaSuccess : bad_handle;
}

Status Streams::destroy(StreamId stream) {
    return stream != StreamId{} && ends_.erase(stream) != 0 ? cudaSuccess : bad_handle;
}

Status Streams::query(StreamId stream) const {
    return ends_.contains(stream) ? progress(end_of(stream)) : bad_handle;
}

Status Streams::synchronize(StreamId stream) {
    if (!ends_.contains(stream)) {
        return bad_handle;
    }
    queue_.wait_for(end_of(stream));
    return cudaSuccess;
}

Status Streams::wait_for_event(StreamId stream, EventId event) {
    if (!ends_.contains(stream) || !events_.contains(event)) {
        return bad_handle;
    }
    ends_[stream] = std::max(ends_[stream], events_[event].position);
    return cudaSuccess;
}

Status Streams::create(EventId event, unsigned flags) {
    return events_.emplace(event, Event{(flags & cudaEventDisableTiming) == 0}).second ? cudaSuccess
                                                                                       : bad_handle;
}

Status Streams::destroy(EventId event) {
    return events_.erase(event) != 0 ? cudaSuccess : bad_handle;
}

Status Streams::record(EventId event, StreamId stream) {
    if (!ends_.contains(stream) || !events_.contains(event)) {
        return bad_handle;
    }
    const auto time = std::make_shared<Clock::time_point>();
    submit(stream, true, [time] { *time = Clock::now(); });
    events_[event].position = queue_.end();
    events_[event].time = time;
    return cudaSuccess;
}

Status Streams::query(EventId event) const {
    return events_.contains(event) ? progress(events_.at(event).position) : bad_handle;
}

Status Streams::synchronize(EventId event) {
    if (!events_.contains(event)) {
        return bad_handle;
    }
    queue_.wait_for(events_[event].position);
    return cudaSuccess;
}

Status Streams::elapsed_milliseconds(float& elapsed, EventId start, EventId end) const {
    for (const EventId event : {start, end}) {
        if (!events_.contains(event) || !events_.at(event).is_timed || !events_.at(event).time) {
            return bad_handle;
        }
    }
    const Event& first = events_.at(start);
    const Event& last = events_.at(end);
    const Status status = progress(std::max(first.position, last.position));
    if (status == cudaSuccess) {
        elapsed = std::chrono::duration<float, std::milli>(*last.time - *first.time).count();
    }
    return status;
}

void Streams::clear() {
    ends_ = {{StreamId{}, 0}};
    events_.clear();
}

} // namespace warproom::gpu::cpu
