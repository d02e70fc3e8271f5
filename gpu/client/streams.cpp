#include "gpu/client/streams.hpp"

#include "gpu/client/session.hpp"

#include <semaphore>

namespace warproom::gpu {
namespace {

using namespace std::chrono_literals;

thread_local bool is_per_thread_default = false;
thread_local bool is_host_call_thread = false;

bool is_blocking(Context& context, StreamId stream) {
    return (context.state_of(stream).flags & cudaStreamNonBlocking) == 0;
}

bool follows(Context& context, StreamId later, StreamId earlier) {
    return later == earlier || (later == StreamId{} && is_blocking(context, earlier)) ||
           (earlier == StreamId{} && is_blocking(context, later));
}

struct Turn {
    std::list<PendingCall>::iterator call;
    Status status = cudaSuccess;
};

std::optional<Turn> next_turn(Session& session) {
    std::list<PendingCall>& pending = session.context().host_calls;
    for (auto call = pending.begin(); call != pending.end(); ++call) {
        Status status = session.fault_status();
        try {
            if (status == cudaSuccess) {
                session.query(Awaited::of(call->stream));
            }
        } catch (const CallError& error) {
            status = error.status;
        }
        // What is pending when the program exits never runs.
        if (status != cudaErrorNotReady && status != cudaErrorCudartUnloading) {
            return Turn{call, status};
        }
    }
    return std::nullopt;
}

[[noreturn]] void run_host_calls(int device, std::counting_semaphore<>& added) {
    Devices::choose(device);
    is_host_call_thread = true;
    for (;;) {
        added.acquire();
        std::optional<Turn> turn;
        for (auto nap = 50us; !turn; nap = std::min(2 * nap, 1000us)) {
            std::this_thread::sleep_for(nap);
            Session::call([&](Session& session) { turn = next_turn(session); }, Session::Needs::nothing);
        }
        turn->call->call.function(turn->status);
        Session::call([&](Session& session) { session.context().host_calls.erase(turn->call); },
                      Session::Needs::nothing);
    }
}

} // namespace

PerThreadDefault::PerThreadDefault() {
    is_per_thread_default = true;
}

PerThreadDefault::~PerThreadDefault() {
    is_per_thread_default = false;
}

cudaStream_t create_stream(Session& session, unsigned flags) {
    require((flags & ~cudaStreamNonBlocking) == 0);
    auto& streams = session.context().streams;
    cudaStream_t made = streams.make({flags});
    session.send(calls::create_stream, streams.id_of(made), flags);
    return made;
}

StreamId stream_named(Session& session, cudaStream_t stream) {
    if (stream == cudaStreamPerThread || (stream == nullptr && is_per_thread_default)) {
        cudaStream_t& own = session.context().per_thread_streams[std::this_thread::get_id()];
        stream = own = own != nullptr ? own : create_stream(session, cudaStreamDefault);
    }
    return stream == nullptr || stream == cudaStreamLegacy ? StreamId{}
                                                           : session.context().streams.id_of(stream);
}

StreamId stream_to_use(Session& session, cudaStream_t stream) {
    const StreamId id = stream_named(session, stream);
    for (const auto& [captured, point] : session.context().graphs.captures()) {
        if (id == StreamId{} && is_blocking(session.context(), captured)) {
            Graphs::spoil(point, cudaErrorStreamCaptureImplicit);
        }
    }
    return id;
}

HostCall make_host_call(cudaHostFn_t function, void* data) {
    require(function != nullptr);
    return {[=](Status status) {
        if (status == cudaSuccess) {
            function(data);
        }
    }};
}

void add_host_call(Session& session, StreamId stream, const HostCall& call) {
    // Each device has a thread, and its session's lock guards its entry.
    static std::array<std::counting_semaphore<>*, most_devices> counts;
    const int device = Devices::current();
    auto*& added = counts.at(device);
    if (added == nullptr) {
        added = new std::counting_semaphore<>(0);
        start_thread_without_signals([device, added] { run_host_calls(device, *added); }).detach();
    }
    session.context().host_calls.push_back({stream, call});
    added->release();
}

bool has_host_calls(Session& session, std::optional<StreamId> stream) {
    Context& context = session.context();
    // CUDA forbids calls from a host function. One that makes them must at least not wait for itself.
    return !context.host_calls.empty() && !is_host_call_thread &&
           std::ranges::any_of(context.host_calls, [&](const PendingCall& call) {
               return !stream || follows(context, *stream, call.stream);
           });
}

void await_host_calls(Session& session, std::optional<StreamId> stream) {
    if (has_host_calls(session, stream)) {
        const Session::Traced traced(session, TraceEntry::Kind::wait, "Waiting for a host function");
        while (has_host_calls(session, stream)) {
            session.let_others_call();
        }
    }
}

} // namespace warproom::gpu
