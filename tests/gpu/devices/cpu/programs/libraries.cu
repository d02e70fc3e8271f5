// The toolkit's header libraries, which lean on inline PTX: CUB and libcu++.

#include "check.cuh"

#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>

#include <algorithm>
#include <numeric>

constexpr int threads = 96;

__global__ void sort_and_sum(int* keys, float* running_sums, int* total) {
    using Sort = cub::BlockRadixSort<int, threads, 1>;
    using Scan = cub::BlockScan<float, threads>;
    using Reduce = cub::BlockReduce<int, threads>;
    __shared__ Sort::TempStorage for_sort;
    __shared__ Scan::TempStorage for_scan;
    __shared__ Reduce::TempStorage for_reduce;

    int key[1] = {keys[threadIdx.x]};
    Sort(for_sort).Sort(key);
    keys[threadIdx.x] = key[0];
    Scan(for_scan).InclusiveSum(key[0], running_sums[threadIdx.x]);
    const int sum = Reduce(for_reduce).Sum(key[0]);
    cuda::atomic_ref<int, cuda::thread_scope_device>(*total).fetch_add(threadIdx.x == 0 ? sum : 1);
}

int main() {
    std::vector<int> keys(threads);
    for (int at = 0; at < threads; ++at) {
        keys[at] = at * 7919 % 1000 - 400;
    }
    const DeviceArray<int> sorted(keys), total(1);
    const DeviceArray<float> running_sums(threads);
    sort_and_sum<<<1, threads>>>(sorted.data(), running_sums.data(), total.data());

    std::sort(keys.begin(), keys.end());
    std::vector<float> expected(threads);
    std::partial_sum(keys.begin(), keys.end(), expected.begin());
    CHECK(sorted.read() == keys && running_sums.read() == expected);
    CHECK(total.read()[0] == expected.back() + threads - 1);
    finish("CUB and libcu++");
    return failures != 0;
}
