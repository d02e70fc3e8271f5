#include "gpu/client/operations.hpp"

#include "gpu/client/session.hpp"
#include "gpu/client/streams.hpp"

namespace warproom::gpu {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

void send_launch(Session& session, const KernelLaunch& launch, StreamId stream) {
    const KernelId kernel{launch.kernel->index};
    if (launch.options) {
        session.send(calls::launch_with, *launch.options, kernel, launch.shape, stream, launch.arguments);
    } else {
        session.send(calls::launch, kernel, launch.shape, stream, launch.arguments);
    }
}

} // namespace

void submit(Session& session, cudaStream_t stream, Operation operation) {
    const StreamId id = stream_to_use(session, stream);
    Graphs& graphs = session.context().graphs;
    if (CapturePoint* point = graphs.capture_of(id)) {
        graphs.capture(*point, std::move(operation));
    } else {
        perform(session, operation, id);
    }
}

void perform(Session& session, const Operation& operation, StreamId stream) {
    await_host_calls(session, stream);
    const Overloaded cases{
        [](const NoWork&) {},
        [&](const KernelLaunch& launch) {
            session.run_code(launch.kernel->name, stream, launch.shape,
                             [&] { send_launch(session, launch, stream); });
        },
        [&](const LibraryWork& work) {
            session.run_code(work.function, stream, {}, [&] {
                session.send(calls::library_work, work.function, stream, work.arguments);
            });
        },
        [&](const Copy& copy) { perform_copy(session, copy, stream); },
        [&](const Fill& fill) { perform_fill(session, fill, stream); },
        [&](const HostCall& call) { add_host_call(session, stream, call); },
        [&](const ChildGraph& child) {
            for (const Node* node : child.graph->in_order()) {
                perform(session, node->operation, stream);
            }
        },
        [&](const EventRecord& each) { session.send(calls::record_event, each.event, stream); },
        [&](const EventWait& each) { session.send(calls::wait_for_event, stream, each.event); }};
    std::visit(cases, operation);
    session.note_work(stream);
}

bool needs_no_host(Session& session, const Operation& operation) {
    const Overloaded cases{
        [](const auto&) { return false; },
        [](const NoWork&) { return true; },
        [](const KernelLaunch&) { return true; },
        [&](const Copy& copy) {
            return is_in_device_memory(session, copy.to) && is_in_device_memory(session, copy.from);
        },
        [&](const Fill& fill) { return fill.value_bytes == 1 && is_in_device_memory(session, fill.to); },
        [&](const ChildGraph& child) {
            return std::ranges::all_of(child.graph->nodes, [&](const auto& node) {
                return needs_no_host(session, node.second.operation);
            });
        }};
    return std::visit(cases, operation);
}

void record(Session& session, const Operation& operation, StreamId stream) {
    const Overloaded cases{[](const auto&) {},
                           [&](const KernelLaunch& launch) { send_launch(session, launch, stream); },
                           [&](const Copy& copy) { send_copy(session, copy, stream); },
                           [&](const Fill& fill) { send_fill(session, fill, stream); },
                           [&](const ChildGraph& child) {
                               for (const Node* node : child.graph->in_order()) {
                                   record(session, node->operation, stream);
                               }
                           }};
    std::visit(cases, operation);
}

} // namespace warproom::gpu
