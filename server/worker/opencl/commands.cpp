#include "server/worker/opencl/commands.hpp"

#include <sys/eventfd.h>

#include <algorithm>

namespace warproom::gpu::opencl {
namespace {

constexpr std::size_t most_staged_bytes = 16 * transfer_chunk;
constexpr std::size_t most_in_flight = 4096;
constexpr Triple corner{};

bool is_one_row(const Triple& region) {
    return region[1] == 1 && region[2] == 1;
}

std::size_t offset_of(const Place& place) {
    return place.origin[0] + place.origin[1] * place.row_pitch + place.origin[2] * place.slice_pitch;
}

/// The ICD cuts larger transfers up.
std::size_t bytes_in_chunk(const Triple& region) {
    const auto fits = [](std::size_t size) { return size != 0 && size <= transfer_chunk; };
    check(std::ranges::all_of(region, fits) && fits(region[0] * region[1] * region[2]), CL_INVALID_VALUE);
    return region[0] * region[1] * region[2];
}

void ring(cl_event /*event*/, cl_int /*status*/, void* bell) {
    ::eventfd_write(static_cast<int>(reinterpret_cast<std::intptr_t>(bell)), 1);
}

} // namespace

void Commands::create_queue(Id id, bool is_out_of_order) {
    check(!queues_.contains(id), CL_INVALID_VALUE);
    // The device's times are the run's `gpu_s`, whether or not the program asks for them.
    const cl_command_queue_properties properties =
        CL_QUEUE_PROFILING_ENABLE | (is_out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    queues_.emplace(id, Queue{make(api_.clReleaseCommandQueue, api_.clCreateCommandQueue,
                                   context_.handle.get(), context_.device.id, properties),
                              is_out_of_order});
}

void Commands::release(Id id) {
    if (const auto found = queues_.find(id); found != queues_.end() && found->second.pending.empty()) {
        queues_.erase(found);
    }
    // Nobody can set it any more.
    if (user_events_.contains(id) && is_idle()) {
        set_user_event(id, CL_COMPLETE);
    }
}

void Commands::create_user_event(Id id) {
    check(!events_.contains(id), CL_INVALID_VALUE);
    Owned<cl_event> event = make(api_.clReleaseEvent, api_.clCreateUserEvent, context_.handle.get());
    events_[id] = event.get();
    user_events_.emplace(id, std::move(event));
    note_busy();
}

void Commands::set_user_event(Id id, cl_int status) {
    const auto entry = user_events_.extract(id);
    check(!entry.empty(), CL_INVALID_EVENT);
    events_.erase(id);
    note_busy();
    if (status < 0) {
        failed_.insert(id);
    }
    check(api_.clSetUserEventStatus(entry.mapped().get(), std::min(status, CL_COMPLETE)));
}

/// Calls one of the clEnqueue... functions, given the arguments between the queue and the list of events.
template <class Function, class... Arguments>
Commands::Pending& Commands::enqueue(const Command& command, Function function, Arguments... arguments) {
    Queue& queue = find_in(queues_, command.queue, CL_INVALID_COMMAND_QUEUE);
    check(!events_.contains(command.event), CL_INVALID_EVENT);
    std::vector<cl_event> after;
    for (const Id id : command.after) {
        check(!failed_.contains(id), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        if (const auto found = events_.find(id); found != events_.end()) {
            after.push_back(found->second);
        }
    }
    // Some libraries do the work inside the call.
    is_busy_ = true;
    cl_event event = nullptr;
    const cl_int status = function(queue.handle.get(), arguments..., static_cast<cl_uint>(after.size()),
                                   after.empty() ? nullptr : after.data(), &event);
    in_flight_ += status == CL_SUCCESS ? 1 : 0;
    note_busy();
    check(status);
    if (bell_ >= 0) {
        api_.clSetEventCallback(event, CL_COMPLETE, ring, reinterpret_cast<void*>(std::intptr_t{bell_}));
    }
    events_[command.event] = event;
    queue.needs_flush = true;
    return queue.pending.emplace_back(Pending{command.event, {event, api_.clReleaseEvent}});
}

Bytes Commands::take_room(std::size_t size) {
    if (size != transfer_chunk || spare_chunks_.empty()) {
        return Bytes(size);
    }
    Bytes chunk = std::move(spare_chunks_.back());
    spare_chunks_.pop_back();
    return chunk;
}

void Commands::stage(Pending& pending, Bytes bytes) {
    staged_bytes_ += bytes.size();
    pending.staged = std::move(bytes);
}

Completion Commands::refuse(const Command& command, cl_int status) {
    failed_.insert(command.event);
    return {.event = command.event,
            .status = status,
            .was_refused = true,
            .busy_ns = busy_ns_,
            .held_ns = held_ns_};
}

void Commands::mark(const Command& command, bool is_barrier) {
    enqueue(command, is_barrier ? api_.clEnqueueBarrierWithWaitList : api_.clEnqueueMarkerWithWaitList);
}

void Commands::read(const Command& command, const Place& from, const Triple& region) {
    Bytes into = take_room(bytes_in_chunk(region));
    cl_mem buffer = buffers_.find(from.buffer);
    Pending& pending = is_one_row(region) ? enqueue(command, api_.clEnqueueReadBuffer, buffer, CL_FALSE,
                                                    offset_of(from), into.size(), into.data())
                                          : enqueue(command, api_.clEnqueueReadBufferRect, buffer, CL_FALSE,
                                                    from.origin.data(), corner.data(), region.data(),
                                                    from.row_pitch, from.slice_pitch, 0, 0, into.data());
    pending.is_read = true;
    stage(pending, std::move(into));
}

void Commands::write(const Command& command, const Place& to, const Triple& region, ByteView content) {
    check(content.size() == bytes_in_chunk(region), CL_INVALID_VALUE);
    Bytes from = take_room(content.size());
    std::ranges::copy(content, from.begin());
    cl_mem buffer = buffers_.find(to.buffer);
    Pending& pending = is_one_row(region) ? enqueue(command, api_.clEnqueueWriteBuffer, buffer, CL_FALSE,
                                                    offset_of(to), from.size(), from.data())
                                          : enqueue(command, api_.clEnqueueWriteBufferRect, buffer, CL_FALSE,
                                                    to.origin.data(), corner.data(), region.data(),
                                                    to.row_pitch, to.slice_pitch, 0, 0, from.data());
    bytes_in_ += from.size();
    stage(pending, std::move(from));
}

void Commands::copy(const Command& command, const Place& from, const Place& to, const Triple& region) {
    cl_mem source = buffers_.find(from.buffer);
    cl_mem target = buffers_.find(to.buffer);
    if (is_one_row(region)) {
        enqueue(command, api_.clEnqueueCopyBuffer, source, target, offset_of(from), offset_of(to), region[0]);
    } else {
        enqueue(command, api_.clEnqueueCopyBufferRect, source, target, from.origin.data(), to.origin.data(),
                region.data(), from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch);
    }
}

void Commands::fill(const Command& command, Id buffer, ByteView pattern, std::size_t offset,
                    std::size_t size) {
    enqueue(command, api_.clEnqueueFillBuffer, buffers_.find(buffer), pattern.data(), pattern.size(), offset,
            size);
}

void Commands::launch(const Command& command, Id kernel, const Range& range) {
    check(range.dimensions >= 1 && range.dimensions <= range.global.size(), CL_INVALID_WORK_DIMENSION);
    enqueue(command, api_.clEnqueueNDRangeKernel, programs_.kernel_to_launch(kernel), range.dimensions,
            range.offset == corner ? nullptr : range.offset.data(), range.global.data(),
            range.local ? range.local->data() : nullptr);
}

bool Commands::is_full() const {
    return (staged_bytes_ >= most_staged_bytes || in_flight_ >= most_in_flight) && user_events_.empty();
}

bool Commands::take_ended(Queue& queue, std::map<Id, Pending>& ended) {
    const std::size_t before = queue.pending.size();
    for (auto next = queue.pending.begin(); next != queue.pending.end();) {
        if (const cl_int failure = api_.clGetEventInfo(next->event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                       sizeof next->status, &next->status, nullptr)) {
            next->status = failure;
        }
        if (next->status <= CL_COMPLETE) {
            ended.emplace(next->id, std::move(*next));
            next = queue.pending.erase(next);
        } else if (queue.is_out_of_order) {
            ++next;
        } else {
            break;
        }
    }
    const bool has_taken = queue.pending.size() < before;
    // It has nothing to wait for, but this is when a GPU's library prints, and tells of a fault.
    if (has_taken && queue.pending.empty() && !context_.is_cpu) {
        if (const cl_int failure = api_.clFinish(queue.handle.get())) {
            ended.rbegin()->second.status = failure;
        }
    }
    return has_taken;
}

Completion Commands::conclude(const Pending& pending) {
    Completion completion{.event = pending.id, .status = pending.status};
    if (pending.status == CL_COMPLETE) {
        cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED;
        for (cl_ulong& time : completion.times) {
            api_.clGetEventProfilingInfo(pending.event.get(), name++, sizeof time, &time, nullptr);
        }
        // Commands may overlap, and a marker may have no start.
        const auto [queued, submitted, start, end] = completion.times;
        if (start != 0 && end > std::max(start, last_end_)) {
            busy_ns_ += static_cast<std::int64_t>(end - std::max(start, last_end_));
            held_ns_ += static_cast<std::int64_t>(end - std::max(std::min(queued, start), last_end_));
            last_end_ = end;
        }
    } else {
        failed_.insert(pending.id);
        has_failed_ = true;
    }
    events_.erase(pending.id);
    staged_bytes_ -= pending.staged.size();
    --in_flight_;
    ++ended_;
    completion.busy_ns = busy_ns_;
    completion.held_ns = held_ns_;
    return completion;
}

bool Commands::collect(const std::function<void()>& before, const Listener& listener) {
    for (auto& [id, queue] : queues_) {
        if (std::exchange(queue.needs_flush, false)) {
            api_.clFlush(queue.handle.get());
        }
    }
    // Until a whole round finds nothing, what a command waited for in another queue may have been missed.
    std::map<Id, Pending> ended;
    for (bool has_found = !is_idle(); std::exchange(has_found, false);) {
        for (auto& [id, queue] : queues_) {
            has_found = take_ended(queue, ended) || has_found;
        }
    }
    if (ended.empty()) {
        return false;
    }
    before();
    std::vector<Completion> completions;
    completions.reserve(ended.size());
    for (const auto& [id, pending] : ended) {
        completions.push_back(conclude(pending));
    }
    note_busy();
    for (const Completion& completion : completions) {
        Pending& pending = ended.at(completion.event);
        const ByteView content =
            pending.is_read && pending.status == CL_COMPLETE ? pending.staged : ByteView();
        bytes_out_ += content.size();
        listener(completion, content);
        if (pending.staged.size() == transfer_chunk &&
            spare_chunks_.size() * transfer_chunk < most_staged_bytes) {
            spare_chunks_.push_back(std::move(pending.staged));
        }
    }
    return true;
}

} // namespace warproom::gpu::opencl
