// The runtime functions for streams, events, host functions and capture.

#include "gpu/client/session.hpp"
#include "gpu/client/streams.hpp"
#include "gpu/client/versions.hpp"

namespace warproom::gpu {
namespace {

/// Nothing that is being captured runs, so there is nothing to wait for.
StreamId stream_to_await(Session& session, cudaStream_t stream) {
    const StreamId id = stream_to_use(session, stream);
    if (const CapturePoint* point = session.context().graphs.capture_of(id)) {
        Graphs::spoil(*point, cudaErrorStreamCaptureUnsupported);
    }
    return id;
}

Awaited event_to_await(Session& session, cudaEvent_t event) {
    auto& events = session.context().events;
    if (const CapturePoint& point = events.at(event).captured_at; point.is_live()) {
        Graphs::spoil(point, cudaErrorCapturedEvent);
    }
    return Awaited::of(events.id_of(event));
}

/// Stores what `answer` makes of the stream's id.
template <class T, class Answer>
cudaError_t describe(cudaStream_t stream, T* result, const Answer& answer) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        require(result != nullptr);
        *result = answer(session.context(), stream_named(session, stream));
    });
}

/// The devices may be on different servers, so it is the host that waits.
cudaError_t await_other_device(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    const Status status = Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        if (session.context().graphs.capture_of(stream_to_use(session, stream)) != nullptr) {
            throw CallError{Session::unsupported("A captured wait for another device's event")};
        }
        require(flags == 0);
    });
    return status != cudaSuccess ? status : cudaEventSynchronize(event);
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;

extern "C" {

cudaError_t cudaDeviceSynchronize() {
    return Session::call([](Session& session) {
        if (const auto& captures = session.context().graphs.captures(); !captures.empty()) {
            Graphs::spoil(captures.begin()->second, cudaErrorStreamCaptureUnsupported);
        }
        await_host_calls(session, std::nullopt);
        session.wait({});
    });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return Session::call([&](Session& session) {
        require(stream != nullptr);
        *stream = create_stream(session, flags);
    });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

// As on a GPU without priorities, any is taken for the only one.
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    return Session::call([&](Session&) {
        for (int* bound : {least, greatest}) {
            if (bound != nullptr) {
                *bound = 0;
            }
        }
    });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return describe(stream, priority, [](Context&, StreamId) { return 0; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
    return describe(stream, device, [](Context&, StreamId) { return Devices::current(); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    return describe(stream, flags, [](Context& context, StreamId id) { return context.state_of(id).flags; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* number) {
    return describe(stream, number, [](Context&, StreamId id) { return static_cast<unsigned>(id) + 1; });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        require(value != nullptr);
        session.context().state_of(stream_named(session, stream)).hints[attribute] = *value;
    });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
    return describe(stream, value,
                    [&](Context& context, StreamId id) { return context.state_of(id).hints[attribute]; });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        Context& context = session.context();
        const StreamId id = context.streams.id_of(stream);
        await_host_calls(session, id);
        context.graphs.forget_stream(id);
        context.streams.end(id);
        session.send(calls::destroy_stream, id);
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        const StreamId id = stream_to_await(session, stream);
        await_host_calls(session, id);
        session.wait(Awaited::of(id));
    });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        const StreamId id = stream_to_await(session, stream);
        if (has_host_calls(session, id)) {
            // A program that asks without pause would leave their thread no turn.
            session.let_others_call();
            throw CallError{cudaErrorNotReady};
        }
        session.query(Awaited::of(id));
    });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        submit(session, stream, make_host_call(function, data));
    });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        require(callback != nullptr && flags == 0);
        perform(session, HostCall{[=](Status status) { callback(stream, status, data); }},
                stream_to_await(session, stream));
    });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        require(flags <= cudaEventRecordExternal);
        Context& context = session.context();
        EventState& state = context.events.at(event);
        const CapturePoint* point = context.graphs.capture_of(stream_to_use(session, stream));
        require(point != nullptr || flags == 0, cudaErrorIllegalState);
        // In a capture, an event only carries the order from one stream to another.
        const bool marks_order = point != nullptr && flags == 0;
        state.captured_at = marks_order ? *point : CapturePoint();
        if (!marks_order) {
            submit(session, stream, EventRecord{event});
        }
    });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    if (event != nullptr && Devices::of_handle(event) != Devices::of_handle(stream)) {
        return await_other_device(stream, event, flags);
    }
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        Context& context = session.context();
        const StreamId id = stream_to_use(session, stream);
        const CapturePoint& recorded = context.events.at(event).captured_at;
        const bool is_captured = context.graphs.capture_of(id) != nullptr;
        require(flags <= cudaEventWaitExternal);
        require(flags == 0 || is_captured, cudaErrorIllegalState);
        if (recorded.is_live()) {
            context.graphs.join(id, recorded);
        } else if (!is_captured || flags != 0) {
            submit(session, stream, EventWait{event});
        }
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return Session::call_on(Devices::of_handle(event),
                            [&](Session& session) { session.wait(event_to_await(session, event)); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return Session::call_on(Devices::of_handle(event),
                            [&](Session& session) { session.query(event_to_await(session, event)); });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        require(mode <= cudaStreamCaptureModeRelaxed);
        session.context().graphs.begin_capture(stream_named(session, stream), mode);
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        require(graph != nullptr);
        *graph = nullptr;
        *graph = session.context().graphs.end_capture(stream_named(session, stream));
    });
}

cudaError_t LATEST(cudaStreamGetCaptureInfo, _v3)(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                  unsigned long long* number, cudaGraph_t* graph,
                                                  const cudaGraphNode_t** dependencies,
                                                  const cudaGraphEdgeData** edges, std::size_t* count) {
    return Session::call_on(Devices::of_handle(stream), [&](Session& session) {
        require(status != nullptr);
        Graphs& graphs = session.context().graphs;
        CapturePoint* point = graphs.capture_of(stream_named(session, stream));
        *status = point == nullptr             ? cudaStreamCaptureStatusNone
                  : point->capture->is_invalid ? cudaStreamCaptureStatusInvalidated
                                               : cudaStreamCaptureStatusActive;
        if (*status != cudaStreamCaptureStatusActive) {
            return;
        }
        point->tail_handles.clear();
        for (const NodeId tail : point->tails) {
            point->tail_handles.push_back(graphs.nodes.handle_of(tail));
        }
        const auto give = [](auto* result, auto value) {
            result != nullptr ? void(*result = value) : void();
        };
        give(number, static_cast<unsigned>(graphs.graphs.id_of(point->capture->graph)));
        give(graph, point->capture->graph);
        give(dependencies, point->tail_handles.data());
        give(edges, nullptr);
        give(count, point->tails.size());
    });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    if (mode == nullptr || *mode > cudaStreamCaptureModeRelaxed) {
        return Session::note_error(cudaErrorInvalidValue);
    }
    std::swap(*mode, Graphs::mode_of_this_thread());
    return cudaSuccess;
}

} // extern "C"
