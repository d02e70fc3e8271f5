#pragma once

// These programs print what they see and judge nothing. expected.txt beside them is what NVIDIA's
// runtime printed on a local GPU.

#include <cstdio>
#include <cstring>
#include <initializer_list>

#if CUDART_VERSION < 13000
// CUDA 13's forms of these, so that the programs print the same with either toolkit.
template <class... Parameters>
cudaError_t cudaGetKernel(cudaKernel_t* handle, void (*kernel)(Parameters...)) {
    return cudaGetKernel(handle, reinterpret_cast<const void*>(kernel));
}
template <class... Parameters>
cudaError_t cudaLaunchCooperativeKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                        void** arguments) {
    return cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(kernel), grid, block, arguments, 0,
                                       nullptr);
}
inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                     decltype(nullptr), size_t* count) {
    return cudaGraphGetEdges(graph, from, to, count);
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, decltype(nullptr), size_t count) {
    return cudaGraphAddDependencies(graph, from, to, count);
}
#endif

/// Prints what a call returns, and what it leaves as the last error.
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
/// The same for a launch, which returns nothing.
#define SHOW_LAUNCH(...) ((__VA_ARGS__), show(#__VA_ARGS__, cudaPeekAtLastError()))

inline void show(const char* call, cudaError_t status) {
    const cudaError_t last = cudaGetLastError();
    std::printf("%s -> %s", call, cudaGetErrorName(status));
    if (last != status) {
        std::printf(", last %s", cudaGetErrorName(last));
    }
    std::printf("\n");
}

struct Scenario {
    const char* name;
    void (*play)();
};

/// Plays the scenario that is named, or else lists them.
inline int play(int argc, char** argv, std::initializer_list<Scenario> scenarios) {
    for (const Scenario& scenario : scenarios) {
        if (argc == 2 && std::strcmp(argv[1], scenario.name) == 0) {
            scenario.play();
            return 0;
        }
    }
    for (const Scenario& scenario : scenarios) {
        std::printf("%s\n", scenario.name);
    }
    return 2;
}
