// CUB's algorithms for a warp and for the whole device. libraries.cu has those for a block.

#include "check.cuh"

#include <cub/cub.cuh>

#include <algorithm>
#include <functional>
#include <numeric>

constexpr int count = 20'011;

__global__ void use_warps() {
    __shared__ cub::WarpReduce<double>::TempStorage for_reduce[2];
    __shared__ cub::WarpScan<long long, 16>::TempStorage for_scan[4];
    __shared__ cub::WarpMergeSort<int, 1>::TempStorage for_sort[2];
    const int warp = threadIdx.x / 32;
    const int lane = threadIdx.x % 32;

    const double sum = cub::WarpReduce<double>(for_reduce[warp]).Sum(lane + 0.5);
    EXPECT(lane != 0 || sum == 512);
    long long before = 0;
    cub::WarpScan<long long, 16>(for_scan[threadIdx.x / 16]).ExclusiveSum(1LL << 31, before);
    EXPECT(before == static_cast<long long>(lane % 16) << 31);
    int key[1] = {lane * 5 % 32};
    cub::WarpMergeSort<int, 1>(for_sort[warp]).Sort(key, cuda::std::less<int>());
    EXPECT(key[0] == lane);
}

/// CUB is called twice: first to ask how much room it needs.
template <class Call>
void with_room(Call call) {
    std::size_t bytes = 0;
    CHECK(call(nullptr, bytes) == cudaSuccess);
    void* room = nullptr;
    cudaMalloc(&room, bytes);
    CHECK(call(room, bytes) == cudaSuccess);
    cudaFree(room);
}

#define RUN(algorithm, ...)                                                                                  \
    with_room([&](void* room, std::size_t& bytes) { return cub::algorithm(room, bytes, __VA_ARGS__); })

int main() {
    use_warps<<<1, 64>>>();
    finish("warps");

    std::vector<float> given(count);
    std::vector<int> expected_bins(10);
    for (int at = 0; at < count; ++at) {
        given[at] = at * 7919 % 100;
        ++expected_bins[at * 7919 % 100 / 10];
    }
    const DeviceArray<float> in(given), out(count), distinct(100);
    const DeviceArray<int> bins(10), lengths(100), found(1), bounds({0, 3, count});
    std::vector<float> expected(count);

    RUN(DeviceScan::InclusiveSum, in.data(), out.data(), count);
    std::partial_sum(given.begin(), given.end(), expected.begin());
    CHECK(out.read() == expected);
    RUN(DeviceReduce::Sum, in.data(), out.data(), count);
    CHECK(out.read()[0] == expected.back());
    RUN(DeviceSegmentedReduce::Sum, in.data(), out.data(), 2, bounds.data(), bounds.data() + 1);
    CHECK(out.read()[0] == expected[2] && out.read()[1] == expected.back() - expected[2]);
    RUN(DeviceHistogram::HistogramEven, in.data(), bins.data(), 11, 0.0F, 100.0F, count);
    CHECK(bins.read() == expected_bins);

    RUN(DeviceRadixSort::SortKeysDescending, in.data(), out.data(), count);
    std::sort(given.begin(), given.end(), std::greater<float>());
    CHECK(out.read() == given);
    RUN(DeviceRunLengthEncode::Encode, out.data(), distinct.data(), lengths.data(), found.data(), count);
    CHECK(found.read()[0] == 100 && lengths.read()[0] == std::count(given.begin(), given.end(), 99));
    RUN(DeviceSelect::Unique, out.data(), distinct.data(), found.data(), count);
    CHECK(found.read()[0] == 100 && distinct.read()[98] == 1);
    finish("the whole device");
    return failures != 0;
}
