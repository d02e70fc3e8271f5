// Parallel reduction
// Sums a million numbers with warp shuffles, shared memory and one atomic addition for each block.

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int count = 1000000;
constexpr int blocks = 128;
constexpr int threads_per_block = 256;
constexpr int warp_size = 32;
constexpr int warps_per_block = threads_per_block / warp_size;

// A CUDA call reports a failure only through its result, so check every one.
#define CHECK(call)                                                                                          \
    do {                                                                                                     \
        const cudaError_t status = (call);                                                                   \
        if (status != cudaSuccess) {                                                                         \
            std::fprintf(stderr, "%s failed: %s\n", #call, cudaGetErrorString(status));                      \
            std::exit(1);                                                                                    \
        }                                                                                                    \
    } while (false)

// Each step folds the upper half of the remaining lanes onto the lower half. Lane 0 ends with the total.
__device__ int sum_over_warp(int value) {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        value += __shfl_down_sync(0xffffffff, value, distance);
    }
    return value;
}

__global__ void reduce(const int* values, int n, int* total) {
    __shared__ int warp_sums[warps_per_block];
    const int lane = threadIdx.x % warp_size;
    const int warp = threadIdx.x / warp_size;

    // 1. Each thread sums its share. Neighbouring threads read neighbouring values, which is the fast way.
    int sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        sum += values[i];
    }

    // 2. Each warp sums its threads, through registers alone.
    sum = sum_over_warp(sum);
    if (lane == 0) {
        warp_sums[warp] = sum;
    }
    __syncthreads();

    // 3. The first warp sums the warps. Blocks cannot wait for each other, so they meet in an atomic.
    if (warp == 0) {
        sum = sum_over_warp(lane < warps_per_block ? warp_sums[lane] : 0);
        if (lane == 0) {
            atomicAdd(total, sum);
        }
    }
}

int main() {
    std::vector<int> values(count);
    int expected = 0;
    for (int i = 0; i < count; ++i) {
        values[i] = i % 101;
        expected += values[i];
    }

    const size_t bytes = values.size() * sizeof(int);
    int* device_values = nullptr;
    int* device_total = nullptr;
    CHECK(cudaMalloc(&device_values, bytes));
    CHECK(cudaMalloc(&device_total, sizeof(int)));
    CHECK(cudaMemcpy(device_values, values.data(), bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemset(device_total, 0, sizeof(int)));

    reduce<<<blocks, threads_per_block>>>(device_values, count, device_total);
    CHECK(cudaGetLastError());

    int total = 0;
    CHECK(cudaMemcpy(&total, device_total, sizeof(int), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(device_values));
    CHECK(cudaFree(device_total));

    if (total != expected) {
        std::printf("FAILED: the device's sum is %d, and the host's is %d\n", total, expected);
        return 1;
    }
    std::printf("PASSED: %d numbers sum to %d\n", count, total);
    return 0;
}
