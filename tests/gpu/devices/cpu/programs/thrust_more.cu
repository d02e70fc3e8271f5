// More of Thrust: keys with values, selections, searches, fancy iterators, lambdas and streams.

#include "check.cuh"

#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/gather.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include <algorithm>
#include <numeric>

using Numbers = std::vector<int>;
using OnDevice = thrust::device_vector<int>;

constexpr int count = 20'011;

struct IsOdd {
    __host__ __device__ bool operator()(int number) const { return number % 2 != 0; }
};

struct Square {
    __host__ __device__ long long operator()(int number) const { return 1LL * number * number; }
};

struct ByLastDigit {
    __host__ __device__ bool operator()(int left, int right) const { return left % 10 < right % 10; }
};

Numbers read(const OnDevice& numbers) {
    const thrust::host_vector<int> copy = numbers;
    return {copy.begin(), copy.end()};
}

void check_selections(const Numbers& given) {
    OnDevice numbers(given), odd(count);
    Numbers expected;
    std::copy_if(given.begin(), given.end(), std::back_inserter(expected), IsOdd());
    odd.erase(thrust::copy_if(numbers.begin(), numbers.end(), odd.begin(), IsOdd()), odd.end());
    CHECK(read(odd) == expected);
    CHECK(thrust::count_if(numbers.begin(), numbers.end(), IsOdd()) == static_cast<int>(expected.size()));

    expected = given;
    std::stable_partition(expected.begin(), expected.end(), IsOdd());
    thrust::stable_partition(numbers.begin(), numbers.end(), IsOdd());
    CHECK(read(numbers) == expected);
    expected.erase(std::remove(expected.begin(), expected.end(), 7), expected.end());
    numbers.erase(thrust::remove(numbers.begin(), numbers.end(), 7), numbers.end());
    CHECK(read(numbers) == expected);
    finish("selections");
}

void check_keys(const Numbers& given) {
    OnDevice keys(given), order(count);
    thrust::sequence(order.begin(), order.end());
    thrust::sort_by_key(keys.begin(), keys.end(), order.begin());
    Numbers sorted = given;
    std::sort(sorted.begin(), sorted.end());
    const OnDevice unsorted(given);
    CHECK(read(keys) == sorted);
    CHECK(thrust::equal(keys.begin(), keys.end(),
                        thrust::make_permutation_iterator(unsorted.begin(), order.begin())));

    Numbers tally(1000);
    for (const int key : given) {
        ++tally[key];
    }
    OnDevice counts(1000), ranks(count), merged(2 * count);
    const thrust::constant_iterator<int> one(1);
    thrust::reduce_by_key(keys.begin(), keys.end(), one, thrust::make_discard_iterator(), counts.begin());
    CHECK(read(counts) == tally);
    thrust::inclusive_scan_by_key(keys.begin(), keys.end(), one, ranks.begin());
    CHECK(ranks.back() == tally.back());
    CHECK(thrust::lower_bound(keys.begin(), keys.end(), 1) - keys.begin() == tally[0]);
    thrust::merge(keys.begin(), keys.end(), keys.begin(), keys.end(), merged.begin());
    CHECK(thrust::is_sorted(merged.begin(), merged.end()) && merged[2 * tally[0]] == 1);

    keys.erase(thrust::unique(keys.begin(), keys.end()), keys.end());
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
    CHECK(read(keys) == sorted);

    keys = given;
    sorted = given;
    thrust::stable_sort(keys.begin(), keys.end(), ByLastDigit());
    std::stable_sort(sorted.begin(), sorted.end(), ByLastDigit());
    CHECK(read(keys) == sorted);
    finish("keys");
}

void check_iterators(const Numbers& given) {
    const OnDevice numbers(given);
    const long long squares = std::inner_product(given.begin(), given.end(), given.begin(), 0LL);
    const auto squared = thrust::make_transform_iterator(numbers.begin(), Square());
    CHECK(thrust::reduce(squared, squared + count) == squares);
    CHECK(thrust::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0) == squares);
    CHECK(thrust::max_element(numbers.begin(), numbers.end()) - numbers.begin() ==
          std::max_element(given.begin(), given.end()) - given.begin());

    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    OnDevice sums(count);
    const auto pairs = thrust::make_zip_iterator(numbers.begin(), sums.begin());
    thrust::exclusive_scan(thrust::cuda::par.on(stream), numbers.begin(), numbers.end(), sums.begin());
    thrust::for_each(pairs, pairs + count,
                     [] __device__(auto pair) { thrust::get<1>(pair) += thrust::get<0>(pair); });
    thrust::adjacent_difference(sums.begin(), sums.end(), sums.begin());
    CHECK(read(sums) == given);
    cudaStreamDestroy(stream);
    finish("iterators");
}

int main() {
    Numbers given(count);
    for (int at = 0; at < count; ++at) {
        given[at] = at * 7919 % 1000;
    }
    check_selections(given);
    check_keys(given);
    check_iterators(given);
    return failures != 0;
}
