// Vector addition
// Adds two vectors of a million numbers, one thread for each element, and checks the sum.

#include <cstdio>
#include <cstdlib>

constexpr int count = 1000000;
constexpr int threads_per_block = 256;

// A CUDA call reports a failure only through its result, so check every one.
#define CHECK(call)                                                                                          \
    do {                                                                                                     \
        const cudaError_t status = (call);                                                                   \
        if (status != cudaSuccess) {                                                                         \
            std::fprintf(stderr, "CUDA error %d from %s\n", static_cast<int>(status), #call);                \
            std::exit(1);                                                                                    \
        }                                                                                                    \
    } while (false)

__global__ void add(const float* a, const float* b, float* sum, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    // The last block reaches past the end unless n is a multiple of the block's size.
    if (i < n) {
        sum[i] = a[i] + b[i];
    }
}

int main() {
    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0));
    std::printf("Adding %d pairs of numbers on %s\n", count, device.name);

    // A float holds whole numbers of this size exactly, so the check below needs no tolerance.
    static float a[count];
    static float b[count];
    for (int i = 0; i < count; ++i) {
        a[i] = static_cast<float>(i);
        b[i] = static_cast<float>(2 * i + 1);
    }

    // The device has a memory of its own: allocate there, and copy the inputs in.
    float* device_a = nullptr;
    float* device_b = nullptr;
    float* device_sum = nullptr;
    CHECK(cudaMalloc(&device_a, sizeof a));
    CHECK(cudaMalloc(&device_b, sizeof a));
    CHECK(cudaMalloc(&device_sum, sizeof a));
    CHECK(cudaMemcpy(device_a, a, sizeof a, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(device_b, b, sizeof b, cudaMemcpyHostToDevice));

    const int blocks = (count + threads_per_block - 1) / threads_per_block;
    add<<<blocks, threads_per_block>>>(device_a, device_b, device_sum, count);
    CHECK(cudaGetLastError());

    // This copy waits for the kernel. The host has finished with `a`, so the sum takes its place.
    float* sum = a;
    CHECK(cudaMemcpy(sum, device_sum, sizeof a, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(device_a));
    CHECK(cudaFree(device_b));
    CHECK(cudaFree(device_sum));

    int wrong = 0;
    for (int i = 0; i < count; ++i) {
        wrong += sum[i] != static_cast<float>(3 * i + 1);
    }
    if (wrong != 0) {
        std::printf("FAILED: %d of %d sums are wrong\n", wrong, count);
        return 1;
    }
    std::printf("PASSED: all %d sums are right\n", count);
    return 0;
}
