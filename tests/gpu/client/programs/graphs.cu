// Graphs, captured and built.

#include "observe.cuh"

__global__ void step(int* value, int factor, int amount) {
    *value = *value * factor + amount;
}

__global__ void join(int* values) {
    values[0] += values[1];
}

struct Bench {
    int* block = nullptr;
    cudaStream_t stream = nullptr;
    cudaStream_t side = nullptr;
    cudaEvent_t event = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;

    Bench() {
        cudaMalloc(&block, 2 * sizeof(int));
        cudaMemset(block, 0, 2 * sizeof(int));
        cudaStreamCreate(&stream);
        cudaStreamCreate(&side);
        cudaEventCreate(&event);
    }

    void launch_and_print(int times) const {
        int result[2] = {};
        for (int i = 0; i < times; ++i) {
            cudaGraphLaunch(instance, stream);
        }
        cudaMemcpy(result, block, sizeof result, cudaMemcpyDeviceToHost);
        std::printf("%d %d %s\n", result[0], result[1], cudaGetErrorName(cudaGetLastError()));
    }

    void print_shape() const {
        size_t nodes = 0;
        size_t roots = 0;
        size_t edges = 0;
        cudaGraphGetNodes(graph, nullptr, &nodes);
        cudaGraphGetRootNodes(graph, nullptr, &roots);
        cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
        std::printf("%zu nodes, %zu roots, %zu edges\n", nodes, roots, edges);
    }

    cudaError_t capture_diamond(int amount) {
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        step<<<1, 1, 0, stream>>>(block, 1, 1);
        cudaEventRecord(event, stream);
        cudaStreamWaitEvent(side, event);
        step<<<1, 1, 0, stream>>>(block, 2, 0);
        cudaMemsetAsync(block + 1, 0, sizeof(int), side);
        step<<<1, 1, 0, side>>>(block + 1, 1, amount);
        cudaEventRecord(event, side);
        cudaStreamWaitEvent(stream, event);
        join<<<1, 1, 0, stream>>>(block);
        return cudaStreamEndCapture(stream, &graph);
    }
};

void capture() {
    Bench bench;
    SHOW(bench.capture_diamond(5));
    bench.print_shape();
    SHOW(cudaGraphInstantiate(&bench.instance, bench.graph));
    SHOW(cudaGraphDestroy(bench.graph));
    bench.launch_and_print(0);
    bench.launch_and_print(3);

    cudaGraphExecUpdateResultInfo update{};
    bench.capture_diamond(7);
    SHOW(cudaGraphExecUpdate(bench.instance, bench.graph, &update));
    bench.launch_and_print(1);
    cudaGraphCreate(&bench.graph, 0);
    SHOW(cudaGraphExecUpdate(bench.instance, bench.graph, &update));
    std::printf("%d\n", update.result);
    SHOW(cudaGraphExecDestroy(bench.instance));
}

void capture_with_host() {
    Bench bench;
    int* pinned = nullptr;
    int* managed = nullptr;
    int* scratch = nullptr;
    cudaMallocHost(&pinned, sizeof(int));
    cudaMallocManaged(&managed, sizeof(int));
    cudaStreamBeginCapture(bench.stream, cudaStreamCaptureModeGlobal);
    SHOW(cudaMallocAsync(&scratch, sizeof(int), bench.stream));
    cudaMemcpyAsync(scratch, pinned, sizeof(int), cudaMemcpyHostToDevice, bench.stream);
    step<<<1, 1, 0, bench.stream>>>(scratch, 2, 0);
    cudaMemcpyAsync(pinned, scratch, sizeof(int), cudaMemcpyDeviceToHost, bench.stream);
    cudaLaunchHostFunc(bench.stream, [](void* value) { ++*static_cast<int*>(value); }, pinned);
    step<<<1, 1, 0, bench.stream>>>(managed, 1, 1);
    SHOW(cudaFreeAsync(scratch, bench.stream));
    SHOW(cudaStreamEndCapture(bench.stream, &bench.graph));
    bench.print_shape();
    cudaGraphInstantiate(&bench.instance, bench.graph);
    *pinned = 10;
    *managed = 20;
    bench.launch_and_print(3);
    std::printf("%d %d\n", *pinned, *managed);
}

void built() {
    Bench bench;
    int factor = 3;
    int amount = 1;
    void* arguments[] = {&bench.block, &factor, &amount};
    cudaKernelNodeParams launch{reinterpret_cast<void*>(step), 1, 1, 0, arguments};
    const cudaMemsetParams fill{bench.block, 0, 300, sizeof(int), 2, 1};
    cudaGraphNode_t nodes[5] = {};
    cudaGraph_t child = nullptr;
    SHOW(cudaGraphCreate(&child, 0));
    SHOW(cudaGraphAddKernelNode(&nodes[0], child, nullptr, 0, &launch));
    cudaGraphCreate(&bench.graph, 0);
    amount = 2;
    cudaGraphAddKernelNode(&nodes[0], bench.graph, nullptr, 0, &launch);
    SHOW(cudaGraphAddMemsetNode(&nodes[1], bench.graph, nullptr, 0, &fill));
    SHOW(cudaGraphAddDependencies(bench.graph, &nodes[1], &nodes[0], nullptr, 1));
    SHOW(cudaGraphAddDependencies(bench.graph, &nodes[1], &nodes[0], nullptr, 1));
    SHOW(cudaGraphAddEmptyNode(&nodes[2], bench.graph, nodes, 2));
    SHOW(cudaGraphAddMemcpyNode1D(&nodes[3], bench.graph, &nodes[2], 1, bench.block + 1, bench.block, 4,
                                  cudaMemcpyDefault));
    SHOW(cudaGraphAddChildGraphNode(&nodes[4], bench.graph, &nodes[3], 1, child));
    bench.print_shape();
    for (cudaGraphNode_t node : nodes) {
        cudaGraphNodeType type{};
        cudaGraphNodeGetType(node, &type);
        std::printf("%d ", type);
    }
    SHOW(cudaGraphInstantiate(&bench.instance, bench.graph));
    bench.launch_and_print(2);
    amount = 50;
    SHOW(cudaGraphExecKernelNodeSetParams(bench.instance, nodes[0], &launch));
    bench.launch_and_print(1);
    SHOW(cudaGraphKernelNodeGetParams(nodes[0], &launch));
    std::printf("%d %d\n", launch.func == step, *static_cast<int*>(launch.kernelParams[2]));
    SHOW(cudaGraphKernelNodeGetParams(nodes[1], &launch));
    SHOW(cudaGraphClone(&bench.graph, bench.graph));
    bench.print_shape();
}

void capture_mistakes() {
    Bench bench;
    cudaStreamCaptureStatus status{};
    void* block = nullptr;
    const auto begin = [&] { return cudaStreamBeginCapture(bench.stream, cudaStreamCaptureModeGlobal); };
    const auto end = [&] { return cudaStreamEndCapture(bench.stream, &bench.graph); };
    SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
    SHOW(end());
    SHOW(begin());
    SHOW(begin());
    SHOW(cudaStreamSynchronize(bench.stream));
    SHOW(cudaStreamIsCapturing(bench.stream, &status));
    std::printf("%d\n", status);
    SHOW_LAUNCH(join<<<1, 1, 0, bench.stream>>>(bench.block));
    SHOW(end());
    begin();
    SHOW(cudaMalloc(&block, 4));
    SHOW(end());
    begin();
    SHOW(cudaMemcpy(&status, bench.block, 4, cudaMemcpyDeviceToHost));
    SHOW(end());
    begin();
    SHOW(cudaDeviceSynchronize());
    SHOW(end());
    begin();
    cudaEventRecord(bench.event, bench.stream);
    cudaStreamWaitEvent(bench.side, bench.event);
    join<<<1, 1, 0, bench.side>>>(bench.block);
    SHOW(end());
    SHOW(cudaGraphLaunch(nullptr, bench.stream));
}

int main(int argc, char** argv) {
    return play(argc, argv,
                {{"capture", capture},
                 {"capture-with-host", capture_with_host},
                 {"built", built},
                 {"capture-mistakes", capture_mistakes}});
}
