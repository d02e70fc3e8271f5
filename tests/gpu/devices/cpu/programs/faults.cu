// The errors that a program sees after a kernel goes wrong. They are sticky, so each gets a process of its
// own.

#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>

__global__ void store(int* address) {
    *address = 1;
}

__global__ void assert_small(int limit) {
    assert(blockIdx.x * blockDim.x + threadIdx.x < limit);
}

__global__ void give_up() {
    __trap();
}

template <class Launch>
bool ends_with(cudaError_t expected, const char* mistake, Launch launch) {
    std::fflush(stdout);
    if (fork() == 0) {
        launch();
        const cudaError_t status = cudaDeviceSynchronize();
        std::printf("%s: %s\n", mistake, cudaGetErrorName(status));
        void* memory = nullptr;
        std::exit(status == expected && cudaMalloc(&memory, 4) == expected ? 0 : 1);
    }
    int status = 1;
    wait(&status);
    return status == 0;
}

int main() {
    int failures = 0;
    failures += !ends_with(cudaErrorIllegalAddress, "null pointer", [] { store<<<8, 32>>>(nullptr); });
    failures += !ends_with(cudaErrorAssert, "failed assertion", [] { assert_small<<<2, 4>>>(7); });
    failures += !ends_with(cudaErrorLaunchFailure, "trap", [] { give_up<<<1, 1>>>(); });
    return failures != 0;
}
