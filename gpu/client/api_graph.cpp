// The runtime functions that build, inspect and launch graphs.

#include "gpu/client/session.hpp"
#include "gpu/client/streams.hpp"
#include "gpu/client/versions.hpp"

namespace warproom::gpu {
namespace {

using Nodes = decltype(Graphs::nodes);

struct NewNode {
    cudaGraphNode_t* result;
    cudaGraph_t graph;
    const cudaGraphNode_t* dependencies;
    std::size_t count;
};

/// Those of the handle's device.
template <class Body>
cudaError_t with_graphs(const void* handle, const Body& body) {
    return Session::call_on(Devices::of_handle(handle),
                            [&](Session& session) { body(session.context().graphs); });
}

template <class Make>
cudaError_t add(const NewNode& node, const Make& make) {
    return Session::call_on(Devices::of_handle(node.graph), [&](Session& session) {
        Graphs& graphs = session.context().graphs;
        require(node.result != nullptr && (node.dependencies != nullptr || node.count == 0));
        std::vector<NodeId> dependencies;
        for (cudaGraphNode_t each : std::span(node.dependencies, node.count)) {
            dependencies.push_back(graphs.nodes.id_of(each));
        }
        *node.result = Nodes::handle_of(graphs.add_node(node.graph, make(session), std::move(dependencies)));
    });
}

KernelLaunch launch_of(Session& session, const cudaKernelNodeParams* node) {
    require(node != nullptr);
    return make_launch(session,
                       {node->func, node->gridDim, node->blockDim, node->kernelParams, node->sharedMemBytes});
}

/// As CUDA gives lists: with no array, only their length.
void give_list(const std::vector<NodeId>& list, cudaGraphNode_t* array, std::size_t* count) {
    require(count != nullptr);
    for (std::size_t index = 0; array != nullptr && index < *count; ++index) {
        array[index] = index < list.size() ? Nodes::handle_of(list[index]) : nullptr;
    }
    *count = array == nullptr ? list.size() : std::min(*count, list.size());
}

cudaError_t list_nodes(cudaGraph_t graph, bool roots_only, cudaGraphNode_t* array, std::size_t* count) {
    return with_graphs(graph, [&](Graphs& graphs) {
        std::vector<NodeId> list;
        for (const auto& [id, node] : graphs.graphs.at(graph).nodes) {
            if (!roots_only || node.dependencies.empty()) {
                list.push_back(id);
            }
        }
        give_list(list, array, count);
    });
}

cudaError_t change_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                         std::size_t count, bool adds) {
    return with_graphs(graph, [&](Graphs& graphs) {
        auto& nodes = graphs.graphs.at(graph).nodes;
        require(count == 0 || (from != nullptr && to != nullptr));
        for (std::size_t index = 0; index < count; ++index) {
            const NodeId first = graphs.nodes.id_of(from[index]);
            const NodeId second = graphs.nodes.id_of(to[index]);
            require(first != second && nodes.contains(first) && nodes.contains(second));
            std::vector<NodeId>& dependencies = nodes.at(second).dependencies;
            require((std::ranges::count(dependencies, first) == 0) == adds);
            adds ? dependencies.push_back(first) : void(std::erase(dependencies, first));
        }
    });
}

/// A graph that the device holds is launched in one call, as it is locally. Without one it still works.
bool put_on_device(Session& session, GraphId id, const ChildGraph& whole) {
    if (ProgramCode::instance().built_for() != DeviceKind::cuda || !needs_no_host(session, whole)) {
        return false;
    }
    const Session::Traced traced(session, TraceEntry::Kind::setup, "Instantiating a graph");
    try {
        const StreamId stream = session.recording_stream();
        session.send(calls::begin_graph, stream);
        record(session, whole, stream);
        session.send(calls::end_graph, id);
        return true;
    } catch (const CallError&) {
        require(session.fault_status());
        return false;
    }
}

void replace(Session& session, cudaGraphExec_t handle, Graph graph) {
    auto& instances = session.context().graphs.instances;
    GraphInstance& instance = instances.at(handle);
    instance.graph = std::make_shared<const Graph>(std::move(graph));
    if (std::exchange(instance.is_on_device, false)) {
        session.send(calls::destroy_graph, instances.id_of(handle));
    }
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;
using std::size_t;

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
    return with_graphs(nullptr, [&](Graphs& graphs) {
        require(graph != nullptr && flags == 0);
        *graph = graphs.graphs.make();
    });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
    return with_graphs(original, [&](Graphs& graphs) {
        require(clone != nullptr);
        *clone = graphs.clone(original);
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return with_graphs(graph, [&](Graphs& graphs) { graphs.destroy(graph); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaKernelNodeParams* launch) {
    return add({node, graph, after, count}, [&](Session& session) { return launch_of(session, launch); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaMemcpy3DParms* copy) {
    return add({node, graph, after, count}, [&](Session& session) { return make_copy(session, copy); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t size,
                                     cudaMemcpyKind kind) {
    return add({node, graph, after, count},
               [&](Session& session) { return make_copy(session, to, from, size, kind); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaMemsetParams* fill) {
    return add({node, graph, after, count}, [&](Session& session) {
        require(fill != nullptr && std::has_single_bit(fill->elementSize) && fill->elementSize <= 4);
        const Box box{fill->width * fill->elementSize, fill->height};
        require(fill->height <= 1 || fill->pitch >= box.row_bytes);
        return make_fill(session, {address_of(fill->dst), fill->pitch}, box, fill->value, fill->elementSize);
    });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                 size_t count, const cudaHostNodeParams* call) {
    return add({node, graph, after, count}, [&](Session&) {
        require(call != nullptr);
        return make_host_call(call->fn, call->userData);
    });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child) {
    return add({node, graph, after, count}, [&](Session& session) {
        return ChildGraph{std::make_shared<const Graph>(session.context().graphs.graphs.at(child))};
    });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
    return add({node, graph, after, count}, [](Session&) { return NoWork{}; });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count, cudaEvent_t event) {
    return add({node, graph, after, count}, [&](Session& session) {
        session.context().events.at(event);
        return EventRecord{event};
    });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                      size_t count, cudaEvent_t event) {
    return add({node, graph, after, count}, [&](Session& session) {
        session.context().events.at(event);
        return EventWait{event};
    });
}

// What an edge's data allows to overlap may always run in order instead.
cudaError_t LATEST(cudaGraphAddDependencies, _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                  const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                                  size_t count) {
    return change_edges(graph, from, to, count, true);
}

cudaError_t LATEST(cudaGraphRemoveDependencies, _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                     const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                                     size_t count) {
    return change_edges(graph, from, to, count, false);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    return with_graphs(node, [&](Graphs& graphs) { graphs.destroy_node(node); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return list_nodes(graph, false, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return list_nodes(graph, true, nodes, count);
}

cudaError_t LATEST(cudaGraphGetEdges, _v2)(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                           cudaGraphEdgeData* edges, size_t* count) {
    return with_graphs(graph, [&](Graphs& graphs) {
        require(count != nullptr && (from == nullptr) == (to == nullptr));
        std::vector<NodeId> firsts;
        std::vector<NodeId> seconds;
        for (const auto& [id, node] : graphs.graphs.at(graph).nodes) {
            firsts.insert(firsts.end(), node.dependencies.begin(), node.dependencies.end());
            seconds.resize(firsts.size(), id);
        }
        size_t room = *count;
        std::fill_n(edges, edges != nullptr ? room : 0, cudaGraphEdgeData{});
        give_list(firsts, from, &room);
        give_list(seconds, to, count);
    });
}

cudaError_t LATEST(cudaGraphNodeGetDependencies, _v2)(cudaGraphNode_t node, cudaGraphNode_t* list,
                                                      cudaGraphEdgeData* edges, size_t* count) {
    return with_graphs(node, [&](Graphs& graphs) {
        give_list(graphs.node(node).dependencies, list, count);
        std::fill_n(edges, edges != nullptr && list != nullptr ? *count : 0, cudaGraphEdgeData{});
    });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
    return with_graphs(node, [&](Graphs& graphs) {
        require(type != nullptr);
        *type = graphs.node(node).type();
    });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle, cudaKernelNodeParams* result) {
    return Session::call_on(Devices::of_handle(handle), [&](Session& session) {
        Node& node = session.context().graphs.node(handle);
        auto* launch = std::get_if<KernelLaunch>(&node.operation);
        require(result != nullptr && launch != nullptr);
        node.argument_pointers.clear();
        for (const Parameter& parameter : facts_of(session, *launch->kernel).parameters) {
            node.argument_pointers.push_back(launch->arguments.data() + parameter.offset);
        }
        const auto& [grid, block, shared_bytes] = launch->shape;
        *result = {const_cast<void*>(launch->kernel->host_function),
                   {grid[0], grid[1], grid[2]},
                   {block[0], block[1], block[2]},
                   shared_bytes,
                   node.argument_pointers.data(),
                   nullptr};
    });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t handle, const cudaKernelNodeParams* launch) {
    return Session::call_on(Devices::of_handle(handle), [&](Session& session) {
        Node& node = session.context().graphs.node(handle);
        require(std::holds_alternative<KernelLaunch>(node.operation));
        node.operation = launch_of(session, launch);
    });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long flags) {
    return Session::call_on(Devices::of_handle(graph), [&](Session& session) {
        if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) {
            throw CallError{Session::unsupported("A graph that kernels launch")};
        }
        Graphs& graphs = session.context().graphs;
        const auto copy = std::make_shared<const Graph>(graphs.graphs.at(graph));
        require(instance != nullptr && copy->in_order().size() == copy->nodes.size());
        *instance = graphs.instances.make({copy});
        graphs.instances.at(*instance).is_on_device =
            put_on_device(session, graphs.instances.id_of(*instance), {copy});
    });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* instance, cudaGraph_t graph,
                                          unsigned long long flags) {
    return cudaGraphInstantiate(instance, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t handle,
                                             const cudaKernelNodeParams* launch) {
    return Session::call_on(Devices::of_handle(instance), [&](Session& session) {
        Graphs& graphs = session.context().graphs;
        Graph changed = *graphs.instances.at(instance).graph;
        const auto node = changed.nodes.find(graphs.nodes.id_of(handle));
        require(node != changed.nodes.end() && std::holds_alternative<KernelLaunch>(node->second.operation));
        node->second.operation = launch_of(session, launch);
        replace(session, instance, std::move(changed));
    });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
    return Session::call_on(Devices::of_handle(instance), [&](Session& session) {
        Graphs& graphs = session.context().graphs;
        require(info != nullptr);
        Graph changed = *graphs.instances.at(instance).graph;
        *info = {changed.take_operations_of(graphs.graphs.at(graph))};
        require(info->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
        replace(session, instance, std::move(changed));
    });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t instance, cudaStream_t stream) {
    return Session::call_on(Devices::of_handle(instance), [&](Session& session) {
        session.context().graphs.instances.at(instance);
        stream_to_use(session, stream);
    });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream) {
    return Session::call_on(Devices::of_handle(handle), [&](Session& session) {
        Graphs& graphs = session.context().graphs;
        const StreamId id = stream_to_use(session, stream);
        await_host_calls(session, id);
        const GraphInstance& instance = graphs.instances.at(handle);
        if (!instance.is_on_device || graphs.capture_of(id) != nullptr) {
            submit(session, stream, ChildGraph{instance.graph});
            return;
        }
        session.run_code("Graph", id, {},
                         [&] { session.send(calls::launch_graph, graphs.instances.id_of(handle), id); });
        session.note_work(id);
    });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
    return Session::call_on(Devices::of_handle(instance), [&](Session& session) {
        replace(session, instance, {});
        auto& instances = session.context().graphs.instances;
        instances.end(instances.id_of(instance));
    });
}

} // extern "C"
