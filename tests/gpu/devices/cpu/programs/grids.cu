// Kernels whose blocks work together, the memory that they share with the host, and what they may ask for.

#include "check.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

constexpr int threads = 64;
constexpr int rounds = 3;

__managed__ int total = 5;
static __device__ __managed__ float2 pairs[2];

/// Each round, every thread takes over the value of its like in the next block.
__global__ void rotate(int* values) {
    const cg::grid_group grid = cg::this_grid();
    const int count = grid.size();
    const int rank = grid.thread_rank();
    values[rank] = rank;
    for (int round = 0; round < rounds; ++round) {
        grid.sync();
        const int next = values[(rank + threads) % count];
        grid.sync();
        values[rank] = next;
    }
    EXPECT(grid.is_valid() && values[rank] == (rank + rounds * threads) % count);
}

__global__ void use_groups(const int* ones) {
    __shared__ int copy[2 * threads];
    __shared__ cg::block_tile_memory<2 * threads> for_tiles;
    const cg::thread_block block = cg::this_thread_block(for_tiles);
    cg::memcpy_async(block, copy, ones, sizeof copy);
    cg::wait(block);
    const int one = copy[2 * threads - 1 - threadIdx.x];
    EXPECT(cg::reduce(cg::tiled_partition<threads>(block), one, cg::plus<int>()) == threads);
    const auto warp = cg::tiled_partition<32>(block);
    EXPECT(cg::inclusive_scan(warp, one) == warp.thread_rank() + 1);
    const cg::coalesced_group alike = cg::labeled_partition(warp, threadIdx.x % 4);
    EXPECT(cg::reduce(alike, one, cg::plus<int>()) == 8);
}

__global__ void use_host_memory(int* managed, int* mapped) {
    atomicAdd(&total, managed[threadIdx.x] + mapped[threadIdx.x]);
    mapped[threadIdx.x] = 7;
    if (threadIdx.x == 0) {
        pairs[1].y = 2 * pairs[0].x;
    }
}

__global__ void use_much_memory(int shared_words, std::size_t heap_bytes) {
    extern __shared__ int words[];
    words[shared_words - 1] = 3;
    void* memory = malloc(heap_bytes);
    EXPECT(memory != nullptr && words[hidden(shared_words) - 1] == 3);
    free(memory);
}

int main() {
    constexpr int shared_bytes = 60 << 10;
    CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20) == cudaSuccess);
    CHECK(cudaFuncSetAttribute(use_much_memory, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes) ==
          cudaSuccess);
    use_much_memory<<<1, 1, shared_bytes>>>(shared_bytes / sizeof(int), 10 << 20);
    finish("limits");

    int per_processor = 0, processors = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor, rotate, threads, 0);
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    for (const int blocks : {1, per_processor * processors}) {
        const DeviceArray<int> values(blocks * threads);
        int* data = values.data();
        void* arguments[] = {&data};
        CHECK(cudaLaunchCooperativeKernel((void*)rotate, blocks, threads, arguments) == cudaSuccess);
    }
    finish("whole grids");

    const DeviceArray<int> ones(std::vector<int>(2 * threads, 1));
    use_groups<<<1, 2 * threads>>>(ones.data());
    finish("groups");

    int *managed = nullptr, *mapped = nullptr;
    CHECK(cudaMallocManaged(&managed, threads * sizeof(int)) == cudaSuccess);
    CHECK(cudaHostAlloc(&mapped, threads * sizeof(int), cudaHostAllocMapped) == cudaSuccess);
    for (int at = 0; at < threads; ++at) {
        managed[at] = 0;
        mapped[at] = 2;
    }
    total += 10;
    pairs[0].x = 1.5F;
    use_host_memory<<<1, threads>>>(managed, mapped);
    cudaDeviceSynchronize();
    CHECK(total == 15 + 2 * threads && pairs[1].y == 3 && mapped[threads - 1] == 7);
    finish("the host's memory");
    return failures != 0;
}
