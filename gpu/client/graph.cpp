#include "gpu/client/graph.hpp"

#include <algorithm>
#include <set>

namespace warproom::gpu {
namespace {

/// Those nodes, and all that they depend on.
std::set<NodeId> ancestry(const Graph& graph, std::vector<NodeId> waiting) {
    std::set<NodeId> found;
    while (!waiting.empty()) {
        const auto node = graph.nodes.find(waiting.back());
        waiting.pop_back();
        if (node != graph.nodes.end() && found.insert(node->first).second) {
            waiting.insert(waiting.end(), node->second.dependencies.begin(), node->second.dependencies.end());
        }
    }
    return found;
}

} // namespace

cudaGraphNodeType Node::type() const {
    if (const auto* none = std::get_if<NoWork>(&operation)) {
        return none->type;
    }
    // In the order of Operation's alternatives.
    constexpr std::array types{
        cudaGraphNodeTypeEmpty,  cudaGraphNodeTypeKernel,      cudaGraphNodeTypeKernel,
        cudaGraphNodeTypeMemcpy, cudaGraphNodeTypeMemset,      cudaGraphNodeTypeHost,
        cudaGraphNodeTypeGraph,  cudaGraphNodeTypeEventRecord, cudaGraphNodeTypeWaitEvent};
    static_assert(types.size() == std::variant_size_v<Operation>);
    return types.at(operation.index());
}

cudaGraphExecUpdateResult Graph::take_operations_of(const Graph& other) {
    if (other.nodes.size() != nodes.size()) {
        return cudaGraphExecUpdateErrorTopologyChanged;
    }
    std::map<NodeId, NodeId> twins;
    auto ours = nodes.begin();
    for (const auto& [id, theirs] : other.nodes) {
        twins[id] = ours++->first;
    }
    for (const auto& [id, theirs] : other.nodes) {
        Node& twin = nodes.at(twins.at(id));
        if (!std::ranges::equal(theirs.dependencies, twin.dependencies, {},
                                [&](NodeId each) { return twins.at(each); })) {
            return cudaGraphExecUpdateErrorTopologyChanged;
        }
        if (theirs.type() != twin.type()) {
            return cudaGraphExecUpdateErrorNodeTypeChanged;
        }
        twin.operation = theirs.operation;
    }
    return cudaGraphExecUpdateSuccess;
}

std::vector<const Node*> Graph::in_order() const {
    std::map<NodeId, std::size_t> unmet;
    std::multimap<NodeId, NodeId> dependants;
    std::set<NodeId> ready;
    for (const auto& [id, node] : nodes) {
        unmet[id] = node.dependencies.size();
        for (const NodeId dependency : node.dependencies) {
            dependants.emplace(dependency, id);
        }
        if (node.dependencies.empty()) {
            ready.insert(id);
        }
    }
    std::vector<const Node*> order;
    while (!ready.empty()) {
        const NodeId id = ready.extract(ready.begin()).value();
        order.push_back(&nodes.at(id));
        for (auto [edge, end] = dependants.equal_range(id); edge != end; ++edge) {
            if (--unmet[edge->second] == 0) {
                ready.insert(edge->second);
            }
        }
    }
    return order;
}

NodeId Graphs::add_node(cudaGraph_t graph, Operation operation, std::vector<NodeId> dependencies) {
    Graph& owner = graphs.at(graph);
    require(std::ranges::all_of(dependencies, [&](NodeId id) { return owner.nodes.contains(id); }) &&
            std::set(dependencies.begin(), dependencies.end()).size() == dependencies.size());
    const NodeId id = nodes.id_of(nodes.make(graphs.id_of(graph)));
    owner.nodes[id] = {std::move(operation), std::move(dependencies)};
    return id;
}

void Graphs::destroy_node(cudaGraphNode_t handle) {
    const NodeId id = nodes.id_of(handle);
    Graph& owner = graphs.at(nodes.at(id));
    owner.nodes.erase(id);
    for (auto& [other, node] : owner.nodes) {
        std::erase(node.dependencies, id);
    }
    nodes.end(id);
}

cudaGraph_t Graphs::clone(cudaGraph_t original) {
    const Graph& source = graphs.at(original);
    cudaGraph_t made = graphs.make();
    std::map<NodeId, NodeId> twins;
    for (const auto& [id, node] : source.nodes) {
        twins[id] = add_node(made, node.operation, {});
    }
    for (const auto& [id, node] : source.nodes) {
        for (const NodeId dependency : node.dependencies) {
            graphs.at(made).nodes.at(twins.at(id)).dependencies.push_back(twins.at(dependency));
        }
    }
    return made;
}

void Graphs::destroy(cudaGraph_t graph) {
    for (const auto& [id, node] : graphs.at(graph).nodes) {
        nodes.end(id);
    }
    graphs.end(graphs.id_of(graph));
}

CapturePoint* Graphs::capture_of(StreamId stream) {
    const auto found = captures_.find(stream);
    return found == captures_.end() ? nullptr : &found->second;
}

void Graphs::begin_capture(StreamId stream, cudaStreamCaptureMode mode) {
    require(stream != StreamId{}, cudaErrorStreamCaptureUnsupported);
    require(!captures_.contains(stream), cudaErrorIllegalState);
    captures_[stream] = {std::make_shared<Capture>(Capture{graphs.make(), stream, mode})};
}

cudaGraph_t Graphs::end_capture(StreamId stream) {
    require(captures_.contains(stream), cudaErrorIllegalState);
    const CapturePoint end = captures_.at(stream);
    Capture& ended = *end.capture;
    if (ended.origin != stream) {
        spoil(end, cudaErrorStreamCaptureUnmatched);
    }
    require(ended.mode == cudaStreamCaptureModeRelaxed || ended.thread == std::this_thread::get_id(),
            cudaErrorStreamCaptureWrongThread);
    const Graph& graph = graphs.at(ended.graph);
    const bool is_joined = ancestry(graph, end.tails).size() == graph.nodes.size();
    ended.has_ended = true;
    std::erase_if(captures_, [](const auto& each) { return !each.second.is_live(); });
    if (ended.is_invalid || !is_joined) {
        destroy(ended.graph);
        throw CallError{ended.is_invalid ? cudaErrorStreamCaptureInvalidated
                                         : cudaErrorStreamCaptureUnjoined};
    }
    return ended.graph;
}

void Graphs::capture(CapturePoint& point, Operation operation) {
    require(!point.capture->is_invalid, cudaErrorStreamCaptureInvalidated);
    point.tails = {add_node(point.capture->graph, std::move(operation), point.tails)};
}

void Graphs::join(StreamId stream, const CapturePoint& point) {
    require(!point.capture->is_invalid, cudaErrorStreamCaptureInvalidated);
    if (stream == StreamId{}) {
        spoil(point, cudaErrorStreamCaptureImplicit);
    }
    CapturePoint& joined = captures_.try_emplace(stream, CapturePoint{point.capture}).first->second;
    if (joined.capture != point.capture) {
        point.capture->is_invalid = true;
        spoil(joined, cudaErrorStreamCaptureMerge);
    }
    for (const NodeId tail : point.tails) {
        if (std::ranges::find(joined.tails, tail) == joined.tails.end()) {
            joined.tails.push_back(tail);
        }
    }
}

void Graphs::spoil(const CapturePoint& point, Status status) {
    point.capture->is_invalid = true;
    throw CallError{status};
}

void Graphs::refuse_unsafe_call() const {
    for (const auto& [stream, point] : captures_) {
        const cudaStreamCaptureMode own = mode_of_this_thread();
        const bool is_forbidden =
            point.capture->thread == std::this_thread::get_id()
                ? own != cudaStreamCaptureModeRelaxed && point.capture->mode != cudaStreamCaptureModeRelaxed
                : own == cudaStreamCaptureModeGlobal && point.capture->mode == cudaStreamCaptureModeGlobal;
        if (is_forbidden) {
            spoil(point, cudaErrorStreamCaptureUnsupported);
        }
    }
}

cudaStreamCaptureMode& Graphs::mode_of_this_thread() {
    thread_local cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    return mode;
}

} // namespace warproom::gpu
