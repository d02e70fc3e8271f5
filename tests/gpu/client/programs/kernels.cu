// Kernels' attributes, occupancy, limits, and cooperative and extended launches.

#include "observe.cuh"

#include <cooperative_groups.h>

__global__ void __launch_bounds__(256) tiled(int* result) {
    __shared__ int tile[1000];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    *result = tile[7];
}

__global__ void use_shared(int* result, int last) {
    extern __shared__ int space[];
    space[last] = 9;
    __syncthreads();
    *result = space[last];
}

__global__ void take_heap(int* result, size_t size) {
    void* memory = malloc(size);
    *result = memory != nullptr;
    free(memory);
}

__global__ void rotate(int* values) {
    values[blockIdx.x] = blockIdx.x + 1;
    cooperative_groups::this_grid().sync();
    values[gridDim.x + blockIdx.x] = values[(blockIdx.x + 1) % gridDim.x];
}

int* device_ints() {
    int* block = nullptr;
    cudaMalloc(&block, 64);
    return block;
}

int fetch(const int* value) {
    int result = -1;
    cudaMemcpy(&result, value, sizeof result, cudaMemcpyDeviceToHost);
    return result;
}

void attributes() {
    cudaFuncAttributes found{};
    int* result = device_ints();
    SHOW(cudaFuncGetAttributes(&found, tiled));
    std::printf("%zu %d %d %d\n", found.sharedSizeBytes, found.maxThreadsPerBlock,
                found.maxDynamicSharedSizeBytes, found.ptxVersion >= 75 && found.numRegs > 0);
    SHOW(cudaFuncGetAttributes(&found, fetch));
    SHOW(cudaFuncGetAttributes(nullptr, tiled));
    SHOW(cudaFuncSetCacheConfig(tiled, cudaFuncCachePreferShared));
    SHOW_LAUNCH(use_shared<<<1, 1, 60'000>>>(result, 14'999));
    SHOW(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 60'000));
    SHOW_LAUNCH(use_shared<<<1, 1, 60'000>>>(result, 14'999));
    std::printf("%d\n", fetch(result));
    SHOW(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
}

void occupancy() {
    int small = 0;
    int large = 0;
    int grid = 0;
    int block = 0;
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&small, use_shared, 128, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&large, use_shared, 128, 40'000));
    SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, tiled));
    std::printf("%d %d %d\n", small > large && large > 0, grid > 0, block);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&large, use_shared, 2048, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&small, use_shared, 128, 1 << 20));
    std::printf("%d %d\n", large, small);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&small, use_shared, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, use_shared, 32, 0));
}

void limits() {
    size_t size = 0;
    int* result = device_ints();
    SHOW(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize));
    std::printf("%zu\n", size);
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize));
    take_heap<<<1, 1>>>(result, 20 << 20);
    std::printf("%d %d\n", size >= 2048, fetch(result));
    SHOW(cudaDeviceGetLimit(nullptr, cudaLimitStackSize));
}

void cooperative() {
    int* values = device_ints();
    void* arguments[] = {&values};
    SHOW(cudaLaunchCooperativeKernel(rotate, 4, 32, arguments));
    std::printf("%d %d\n", fetch(values + 4), fetch(values + 7));
    SHOW(cudaLaunchCooperativeKernel(rotate, 1 << 20, 32, arguments));

    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
    cudaLaunchConfig_t how{2, 32, 0, nullptr, &attribute, 1};
    SHOW(cudaLaunchKernelEx(&how, rotate, values));
    std::printf("%d\n", fetch(values + 2));
    how = {1, 32};
    SHOW(cudaLaunchKernelEx(&how, tiled, values));
    std::printf("%d\n", fetch(values));
    how.blockDim = 0;
    SHOW(cudaLaunchKernelEx(&how, tiled, values));
}

int main(int argc, char** argv) {
    return play(argc, argv,
                {{"attributes", attributes},
                 {"occupancy", occupancy},
                 {"limits", limits},
                 {"cooperative", cooperative}});
}
