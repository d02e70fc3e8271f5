// Hello from the device
// Every thread of a small grid prints where it is, to show how blocks and threads are numbered.

#include <cstdio>

__global__ void greet() {
    const int place = blockIdx.x * blockDim.x + threadIdx.x;
    printf("Hello from thread %d of block %d, number %d in the grid\n", static_cast<int>(threadIdx.x),
           static_cast<int>(blockIdx.x), place);
}

int main() {
    constexpr int blocks = 2;
    constexpr int threads_per_block = 4;
    std::printf("Launching %d blocks of %d threads. Blocks may run in any order.\n", blocks,
                threads_per_block);
    greet<<<blocks, threads_per_block>>>();

    // A launch returns at once. The first call says whether it started; the second waits for its end.
    cudaError_t status = cudaGetLastError();
    if (status == cudaSuccess) {
        status = cudaDeviceSynchronize();
    }
    if (status != cudaSuccess) {
        std::fprintf(stderr, "The kernel failed: %s\n", cudaGetErrorString(status));
        return 1;
    }
    std::printf("Every thread has finished.\n");
    return 0;
}
