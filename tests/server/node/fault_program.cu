// Says when it holds a worker, then runs a kernel that never ends ("endless") or waits for a line on stdin.

#include <cstdio>
#include <cstring>
#include <unistd.h>

__global__ void add_one(int* value) {
    ++*value;
}

__global__ void wait_for_zero(const volatile int* value) {
    while (*value != 0) {
    }
}

int main(int argc, char** argv) {
    int* value = nullptr;
    cudaMalloc(&value, sizeof *value);
    cudaMemset(value, 0, sizeof *value);
    add_one<<<1, 1>>>(value);
    cudaDeviceSynchronize();

    const bool endless = argc > 1 && std::strcmp(argv[1], "endless") == 0;
    if (endless) {
        wait_for_zero<<<1, 1>>>(value);
        cudaStreamQuery(0); // so that the launch has reached the worker
    }
    std::printf("%d is running\n", getpid());
    std::fflush(stdout);
    if (!endless) {
        std::getchar();
        add_one<<<1, 1>>>(value);
    }

    int result = 0;
    const cudaError_t status = cudaMemcpy(&result, value, sizeof result, cudaMemcpyDeviceToHost);
    std::printf("%s, result %d\n", cudaGetErrorName(status), result);
    return status == cudaSuccess ? 0 : 1;
}
