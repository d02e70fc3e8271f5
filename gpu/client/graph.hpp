#pragma once

#include "gpu/client/objects.hpp"
#include "gpu/client/operations.hpp"

#include <thread>

namespace warproom::gpu {

enum class NodeId : std::uint32_t {};

struct Node {
    Operation operation;
    std::vector<NodeId> dependencies;
    std::vector<void*> argument_pointers; ///< what cudaGraphKernelNodeGetParams last gave out

    cudaGraphNodeType type() const;
};

struct Graph {
    std::map<NodeId, Node> nodes;

    /// Each after those that it depends on, and otherwise as they were added. Short if there is a cycle.
    std::vector<const Node*> in_order() const;
    /// If the other has the same shape, with its nodes added in the same order.
    cudaGraphExecUpdateResult take_operations_of(const Graph& other);
};

struct GraphInstance {
    /// Replaced, never changed, as another thread may be launching it.
    std::shared_ptr<const Graph> graph;
    bool is_on_device = false;
};

struct Capture {
    cudaGraph_t graph = nullptr;
    StreamId origin{};
    cudaStreamCaptureMode mode{};
    std::thread::id thread = std::this_thread::get_id();
    bool is_invalid = false;
    bool has_ended = false;
};

/// A place in a capture: what comes next depends on these nodes.
struct CapturePoint {
    std::shared_ptr<Capture> capture;
    std::vector<NodeId> tails;
    std::vector<cudaGraphNode_t> tail_handles; ///< what cudaStreamGetCaptureInfo last gave out

    bool is_live() const { return capture && !capture->has_ended; }
};

/// The program's graphs, which the client holds, and the captures that are making some of them.
class Graphs {
public:
    Objects<cudaGraph_t, GraphId, Graph, 0x3300'0000'0000, cudaErrorInvalidValue> graphs;
    Objects<cudaGraphExec_t, GraphId, GraphInstance, 0x3400'0000'0000, cudaErrorInvalidValue> instances;
    /// Each one's graph.
    Objects<cudaGraphNode_t, NodeId, GraphId, 0x3500'0000'0000, cudaErrorInvalidValue> nodes;

    NodeId add_node(cudaGraph_t graph, Operation operation, std::vector<NodeId> dependencies);
    Node& node(cudaGraphNode_t handle) { return graphs.at(nodes.at(handle)).nodes.at(nodes.id_of(handle)); }
    void destroy_node(cudaGraphNode_t handle);
    cudaGraph_t clone(cudaGraph_t original);
    void destroy(cudaGraph_t graph);

    /// Null unless the stream is being captured.
    CapturePoint* capture_of(StreamId stream);
    void begin_capture(StreamId stream, cudaStreamCaptureMode mode);
    cudaGraph_t end_capture(StreamId stream);
    void forget_stream(StreamId stream) { captures_.erase(stream); }
    void capture(CapturePoint& point, Operation operation);
    /// The stream waits for an event that was recorded at `point`, and so becomes a part of its capture.
    void join(StreamId stream, const CapturePoint& point);
    const std::map<StreamId, CapturePoint>& captures() const { return captures_; }

    /// Fails the call with `status`, and the capture with it.
    [[noreturn]] static void spoil(const CapturePoint& point, Status status);
    /// For calls such as cudaMalloc, which a capture forbids unless its mode is relaxed.
    void refuse_unsafe_call() const;
    static cudaStreamCaptureMode& mode_of_this_thread();

private:
    std::map<StreamId, CapturePoint> captures_;
};

} // namespace warproom::gpu
