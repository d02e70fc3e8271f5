// Thrust's commonest algorithms, each compared with the standard library's.

#include "check.cuh"

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <numeric>

using Numbers = std::vector<int>;

// Enough for several blocks, which pass their sums to each other.
constexpr int count = 20'011;

struct Scatter {
    __host__ __device__ int operator()(int at) const { return at * 7919 % 1000 - 400; }
};

Numbers read(const thrust::device_vector<int>& numbers) {
    Numbers copy(numbers.size());
    thrust::copy(numbers.begin(), numbers.end(), copy.begin());
    return copy;
}

int main() {
    Numbers expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    std::transform(expected.begin(), expected.end(), expected.begin(), Scatter());
    thrust::device_vector<int> numbers(count), sums(count);
    const thrust::counting_iterator<int> zero(0);
    thrust::transform(zero, zero + count, numbers.begin(), Scatter());
    CHECK(read(numbers) == expected);
    CHECK(thrust::reduce(numbers.begin(), numbers.end()) ==
          std::accumulate(expected.begin(), expected.end(), 0));

    thrust::sort(numbers.begin(), numbers.end());
    std::sort(expected.begin(), expected.end());
    CHECK(read(numbers) == expected);

    thrust::inclusive_scan(numbers.begin(), numbers.end(), sums.begin());
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    CHECK(read(sums) == expected);
    finish("Thrust");
    return failures != 0;
}
