#include "gpu/workloads/sort/sort.hpp"

#include "gpu/workloads/sort/network.h"
#include "gpu/workloads/sort/passes.hpp"

namespace warproom::compute {
namespace {

__global__ void __launch_bounds__(SORT_THREADS)
    sort_tiles(int* keys, unsigned count, bool from_floats, bool to_floats) {
    __shared__ int tile[SORT_SPREAD(SORT_TILE)];
    const unsigned start = blockIdx.x * SORT_TILE;
    load_tile(tile, keys + start, count - start, threadIdx.x, from_floats);
    sort_tile(tile, threadIdx.x);
    store_tile(tile, keys + start, count - start, threadIdx.x, to_floats);
}

__global__ void __launch_bounds__(SORT_THREADS, 3)
    step_across(int* keys, unsigned count, int low, int steps, bool begins_stage) {
    step_across_tiles(keys, count, blockIdx.x * SORT_THREADS + threadIdx.x, low, steps, begins_stage);
}

__global__ void __launch_bounds__(SORT_THREADS) merge_tiles(int* keys, unsigned count, bool to_floats) {
    __shared__ int tile[SORT_SPREAD(SORT_TILE)];
    const unsigned start = blockIdx.x * SORT_TILE;
    load_tile(tile, keys + start, count - start, threadIdx.x, false);
    merge_tile(tile, threadIdx.x);
    store_tile(tile, keys + start, count - start, threadIdx.x, to_floats);
}

} // namespace

void sort_with_cuda(int* device_keys, std::uint32_t count, bool are_floats) {
    launch_sort_passes(
        count,
        [&](unsigned blocks, bool is_last) {
            sort_tiles<<<blocks, SORT_THREADS>>>(device_keys, count, are_floats, are_floats && is_last);
        },
        [&](unsigned blocks, int low, int steps, bool begins_stage) {
            step_across<<<blocks, SORT_THREADS>>>(device_keys, count, low, steps, begins_stage);
        },
        [&](unsigned blocks, bool is_last) {
            merge_tiles<<<blocks, SORT_THREADS>>>(device_keys, count, are_floats && is_last);
        });
}

} // namespace warproom::compute
