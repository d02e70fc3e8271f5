#include "gpu/client/opencl/events.hpp"

#include <algorithm>

namespace warproom::gpu::opencl {
namespace {

struct InFlight {
    std::map<Id, std::shared_ptr<Event>> events;
    std::map<Id, ByteView> reads; ///< where each is to land
    bool has_user_event_failed = false;
};

InFlight& in_flight() {
    static auto* const all = new InFlight; // outlives static destructors
    return *all;
}

bool overlap(ByteView one, ByteView other) {
    return std::less()(one.data(), other.data() + other.size()) &&
           std::less()(other.data(), one.data() + one.size());
}

/// The parts of a transfer count as one command that took their time together, without the network's.
Times joined(const Times& earlier, Times later) {
    later[0] = earlier[0];
    later[1] = earlier[1];
    later[2] -= std::min(earlier[3] - earlier[2], later[2] - std::min(later[2], later[1]));
    return later;
}

void end(Event& event, cl_int status) {
    event.queue->pending.erase(event.id);
    in_flight().reads.erase(event.id);
    event.earlier_part.reset();
    event.buffer.reset();
    event.set_status(status);
}

void explain_failure(Event& event, const Completion& completion) {
    const std::string error = "OpenCL error " + std::to_string(completion.status);
    if (!completion.was_refused) {
        if (!in_flight().has_user_event_failed) {
            session().end_with({.detail = "A command failed on the device, with " + error +
                                          ". Look for a kernel's index that is out of range."});
        }
    } else if (!event.is_confirmed && completion.status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
        event.queue->late_refusal = completion.status;
        session().say_once("The device refused a command after its call had returned, with " + error + ".");
    }
}

} // namespace

void Event::set_status(cl_int next) {
    status = next;
    while (!callbacks.empty() && callbacks.begin()->first >= next) {
        const auto due = callbacks.extract(callbacks.begin());
        session().call_back([self = shared(), call = std::move(due.mapped()),
                             told = next < 0 ? next : due.key()] { call(told); });
    }
}

std::vector<std::shared_ptr<Event>> events_in(cl_uint count, const cl_event* handles, cl_int if_invalid) {
    check((count == 0) == (handles == nullptr), if_invalid);
    std::vector<std::shared_ptr<Event>> events;
    events.reserve(count);
    for (cl_event handle : std::span(handles, count)) {
        events.push_back(Event::of(handle, if_invalid).shared());
    }
    return events;
}

Submission::Submission(cl_command_queue queue, cl_command_type type, const Ordering& ordering)
    : queue_(Queue::of(queue).shared()), type_(type), wanted_(ordering.event) {
    for (const auto& event : events_in(ordering.count, ordering.after, CL_INVALID_EVENT_WAIT_LIST)) {
        check(event->context == queue_->context, CL_INVALID_CONTEXT);
        if (event->status != CL_COMPLETE) {
            after_.push_back(event->id);
        }
    }
}

Buffer& Submission::buffer(cl_mem handle) const {
    Buffer& found = Buffer::of(handle);
    check(found.context == queue_->context, CL_INVALID_CONTEXT);
    return found;
}

Command Submission::next() {
    session().flush(false);
    session().require_running();
    const std::shared_ptr<Event> event = Event::make();
    event->context = queue_->context;
    event->queue = queue_;
    event->type = type_;
    event->earlier_part = std::exchange(last_, event);
    in_flight().events[event->id] = event;
    queue_->pending.insert(event->id);
    return {event->id, queue_->id, std::exchange(after_, {event->id})};
}

void Submission::confirm() {
    last_->is_confirmed = true;
    try {
        session().ask(calls::confirm);
    } catch (const Refused& refused) {
        // That one is for its event to tell.
        if (refused.status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
            throw;
        }
    }
}

void Submission::finish(bool is_blocking) {
    if (is_blocking) {
        session().wait_until([this] { return last_->has_ended(); });
        session().await_callbacks();
        check(std::exchange(queue_->late_refusal, CL_SUCCESS));
        check(last_->status == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    }
    if (wanted_ != nullptr) {
        *wanted_ = last_->give();
    }
}

void expect_read(Event& event, const HostBox& destination) {
    event.destination = destination;
    in_flight().reads[event.id] = destination.extent();
}

void await_reads_into(ByteView memory) {
    const auto& reads = in_flight().reads;
    session().wait_until([&] {
        return std::ranges::none_of(reads, [&](const auto& read) { return overlap(read.second, memory); });
    });
}

void complete_event(const Completion& completion, wire::Reader& content) {
    const auto found = in_flight().events.find(completion.event);
    if (found == in_flight().events.end() || completion.status > CL_COMPLETE) {
        throw wire::Reader::malformed();
    }
    const std::shared_ptr<Event> event = found->second;
    if (event->destination && completion.status == CL_COMPLETE) {
        event->destination->for_each_row([&](std::span<std::byte> row) {
            std::memcpy(row.data(), content.take(row.size()).data(), row.size());
        });
        session().count_copy(0, event->destination->size());
    }
    in_flight().events.erase(found);
    event->times =
        event->earlier_part ? joined(event->earlier_part->times, completion.times) : completion.times;
    end(*event, completion.status);
    if (completion.status != CL_COMPLETE) {
        explain_failure(*event, completion);
    }
}

void abandon_events() {
    for (const auto& [id, event] : std::exchange(in_flight().events, {})) {
        end(*event, CL_OUT_OF_RESOURCES);
    }
}

void note_failed_user_event() {
    in_flight().has_user_event_failed = true;
}

} // namespace warproom::gpu::opencl
