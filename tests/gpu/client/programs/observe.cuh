#pragma once

// These programs print what they see and judge nothing. expected.txt beside them is what NVIDIA's
// runtime printed on a local GPU.

#include <cstdio>
#include <cstring>
#include <initializer_list>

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
