// Queues, markers and events.

#include "gpu/client/opencl/entries.hpp"
#include "gpu/client/opencl/events.hpp"

#include <algorithm>

namespace warproom::gpu::opencl {
namespace {

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties) {
    const auto owner = Context::of(context).shared();
    check_devices(1, &device);
    check((properties & ~(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)) == 0,
          CL_INVALID_VALUE);
    check((properties & ~session().number(CL_DEVICE_QUEUE_PROPERTIES)) == 0, CL_INVALID_QUEUE_PROPERTIES);
    session().require_running();
    const auto queue = Queue::make();
    queue->context = owner;
    queue->properties = properties;
    session().post(calls::create_queue, queue->id,
                   (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0);
    return queue->give();
}

cl_command_queue create_queue_with_list(cl_context context, cl_device_id device,
                                        const cl_queue_properties* list) {
    cl_command_queue_properties properties = 0;
    for (; list != nullptr && *list != 0; list += 2) {
        check(*list == CL_QUEUE_PROPERTIES, CL_INVALID_VALUE);
        properties = list[1];
    }
    return create_queue(context, device, properties);
}

void get_queue_info(cl_command_queue handle, cl_command_queue_info name, std::size_t room, void* into,
                    std::size_t* size) {
    const Queue& queue = Queue::of(handle);
    const Answer answer{room, into, size};
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return answer(queue.context->handle());
    case CL_QUEUE_DEVICE:
        return answer(the_device());
    case CL_QUEUE_REFERENCE_COUNT:
        return answer(queue.references());
    case CL_QUEUE_PROPERTIES:
        return answer(queue.properties);
    default:
        throw Refused{CL_INVALID_VALUE};
    }
}

void flush(cl_command_queue queue) {
    Queue::of(queue);
    session().flush();
}

void finish(cl_command_queue handle) {
    const auto queue = Queue::of(handle).shared();
    const Id now = session().new_id();
    session().wait_until([&] { return queue->pending.empty() || *queue->pending.begin() > now; });
    session().await_callbacks();
    check(std::exchange(queue->late_refusal, CL_SUCCESS));
}

void mark(cl_command_queue queue, cl_command_type type, const Ordering& ordering) {
    Submission submission(queue, type, ordering);
    session().post(calls::mark, submission.next(), type == CL_COMMAND_BARRIER);
    submission.finish();
}

void mark_after(cl_command_queue queue, cl_uint count, const cl_event* after, cl_event* event) {
    mark(queue, CL_COMMAND_MARKER, {count, after, event});
}

void bar_after(cl_command_queue queue, cl_uint count, const cl_event* after, cl_event* event) {
    mark(queue, CL_COMMAND_BARRIER, {count, after, event});
}

void mark_all(cl_command_queue queue, cl_event* event) {
    check(event != nullptr, CL_INVALID_VALUE);
    mark_after(queue, 0, nullptr, event);
}

void bar_all(cl_command_queue queue) {
    bar_after(queue, 0, nullptr, nullptr);
}

void bar_until(cl_command_queue queue, cl_uint count, const cl_event* after) {
    check(count != 0 && after != nullptr, CL_INVALID_VALUE);
    events_in(count, after, CL_INVALID_EVENT);
    bar_after(queue, count, after, nullptr);
}

cl_event create_user_event(cl_context context) {
    const auto owner = Context::of(context).shared();
    const auto event = Event::make();
    event->context = owner;
    session().post(calls::create_user_event, event->id);
    return event->give();
}

void set_user_event(cl_event handle, cl_int status) {
    Event& event = Event::of(handle);
    check(!event.queue, CL_INVALID_EVENT);
    check(status <= CL_COMPLETE, CL_INVALID_VALUE);
    check(!event.has_ended(), CL_INVALID_OPERATION);
    if (status != CL_COMPLETE) {
        note_failed_user_event();
    }
    session().post(calls::set_user_event, event.id, status);
    event.set_status(status);
    session().wake_waiters();
    session().flush();
}

void release_event(cl_event handle) {
    const Event& event = Event::of(handle);
    if (!event.queue && !event.has_ended() && event.references() == 1) {
        session().post(calls::release, event.id);
    }
    Event::release(handle);
}

void wait_for_events(cl_uint count, const cl_event* handles) {
    check(count != 0 && handles != nullptr, CL_INVALID_VALUE);
    const auto events = events_in(count, handles, CL_INVALID_EVENT);
    for (const auto& event : events) {
        check(event->context == events.front()->context, CL_INVALID_CONTEXT);
    }
    session().wait_until([&] { return std::ranges::all_of(events, &Event::has_ended); });
    session().await_callbacks();
    for (const auto& event : events) {
        check(event->status == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    }
}

void get_event_info(cl_event handle, cl_event_info name, std::size_t room, void* into, std::size_t* size) {
    const Event& event = Event::of(handle);
    const Answer answer{room, into, size};
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return answer(event.queue ? event.queue->handle() : nullptr);
    case CL_EVENT_CONTEXT:
        return answer(event.context->handle());
    case CL_EVENT_COMMAND_TYPE:
        return answer(event.type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return answer(event.status);
    case CL_EVENT_REFERENCE_COUNT:
        return answer(event.references());
    default:
        throw Refused{CL_INVALID_VALUE};
    }
}

void get_profiling_info(cl_event handle, cl_profiling_info name, std::size_t room, void* into,
                        std::size_t* size) {
    const Event& event = Event::of(handle);
    check(event.queue && (event.queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0 &&
              event.status == CL_COMPLETE,
          CL_PROFILING_INFO_NOT_AVAILABLE);
    check(name >= CL_PROFILING_COMMAND_QUEUED && name <= CL_PROFILING_COMMAND_END, CL_INVALID_VALUE);
    Answer{room, into, size}(event.times.at(name - CL_PROFILING_COMMAND_QUEUED));
}

void set_event_callback(cl_event handle, cl_int at, void (*function)(cl_event, cl_int, void*), void* data) {
    Event& event = Event::of(handle);
    check(function != nullptr && at >= CL_COMPLETE && at <= CL_SUBMITTED, CL_INVALID_VALUE);
    event.callbacks.emplace(at, [=](cl_int status) { function(handle, status, data); });
    event.set_status(event.status);
}

} // namespace

PROVIDE(clCreateCommandQueue, create_queue)
PROVIDE(clCreateCommandQueueWithProperties, create_queue_with_list)
PROVIDE(clRetainCommandQueue, Queue::retain)
PROVIDE(clReleaseCommandQueue, Queue::release)
PROVIDE(clGetCommandQueueInfo, get_queue_info)
PROVIDE(clFlush, flush)
PROVIDE(clFinish, finish)
PROVIDE(clEnqueueMarker, mark_all)
PROVIDE(clEnqueueMarkerWithWaitList, mark_after)
PROVIDE(clEnqueueBarrier, bar_all)
PROVIDE(clEnqueueBarrierWithWaitList, bar_after)
PROVIDE(clEnqueueWaitForEvents, bar_until)
PROVIDE(clCreateUserEvent, create_user_event)
PROVIDE(clSetUserEventStatus, set_user_event)
PROVIDE(clWaitForEvents, wait_for_events)
PROVIDE(clGetEventInfo, get_event_info)
PROVIDE(clGetEventProfilingInfo, get_profiling_info)
PROVIDE(clSetEventCallback, set_event_callback)
PROVIDE(clRetainEvent, Event::retain)
PROVIDE(clReleaseEvent, release_event)

} // namespace warproom::gpu::opencl
