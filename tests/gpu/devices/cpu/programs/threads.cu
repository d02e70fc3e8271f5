// How threads work together: shared memory, barriers, warps, cooperative groups and atomics.

#include "check.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <climits>
#include <numeric>

namespace cg = cooperative_groups;

constexpr unsigned whole_warp = 0xffffffff;

__global__ void number_threads(int* numbers) {
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const dim3 size = blockDim;
    const int number = ((block * size.z + threadIdx.z) * size.y + threadIdx.y) * size.x + threadIdx.x;
    numbers[number] += number;
}

void check_indices() {
    std::vector<int> expected(7 * 5 * 30 * 3 * 4 * 5);
    std::iota(expected.begin(), expected.end(), 0);
    const DeviceArray<int> numbers(expected.size());
    number_threads<<<dim3(7, 5, 30), dim3(3, 4, 5)>>>(numbers.data());
    CHECK(numbers.read() == expected);
    finish("indices");
}

template <int Tile>
__global__ void multiply(const int* a, const int* b, int* c, int width) {
    __shared__ int tile_a[Tile][Tile];
    extern __shared__ int tile_b[];
    const int row = blockIdx.y * Tile + threadIdx.y;
    const int column = blockIdx.x * Tile + threadIdx.x;
    int sum = 0;
    for (int start = 0; start < width; start += Tile) {
        tile_a[threadIdx.y][threadIdx.x] = a[row * width + start + threadIdx.x];
        tile_b[threadIdx.y * Tile + threadIdx.x] = b[(start + threadIdx.y) * width + column];
        __syncthreads();
        for (int k = 0; k < Tile; ++k) {
            sum += tile_a[threadIdx.y][k] * tile_b[k * Tile + threadIdx.x];
        }
        __syncthreads();
    }
    c[row * width + column] = sum;
}

__device__ __noinline__ int from_next_thread(int value) {
    __shared__ int values[64];
    values[threadIdx.x] = value;
    __syncthreads();
    return values[(threadIdx.x + 1) % 64];
}

template <int Own>
__global__ void share_a_function() {
    __shared__ int own[Own];
    own[Own - 1 - threadIdx.x] = -1;
    EXPECT(from_next_thread(threadIdx.x) == (threadIdx.x + 1) % 64);
    EXPECT(own[Own - 64 + threadIdx.x] == -1 && __isShared(own) && !__isGlobal(own));
}

void check_shared_memory() {
    constexpr int width = 96;
    std::vector<int> a(width * width), b(a.size()), product(a.size());
    std::iota(a.begin(), a.end(), -4000);
    for (int at = 0; at < width * width; ++at) {
        b[at] = at * 7 % 11;
    }
    for (int at = 0; at < width * width; ++at) {
        for (int k = 0; k < width; ++k) {
            product[at] += a[at / width * width + k] * b[k * width + at % width];
        }
    }
    const DeviceArray<int> left(a), right(b), small(a.size()), large(a.size());
    multiply<8><<<dim3(12, 12), dim3(8, 8), 8 * 8 * 4>>>(left.data(), right.data(), small.data(), width);
    multiply<32><<<dim3(3, 3), dim3(32, 32), 32 * 32 * 4>>>(left.data(), right.data(), large.data(), width);
    CHECK(small.read() == product && large.read() == product);
    share_a_function<64><<<3, 64>>>();
    share_a_function<12000><<<3, 64>>>();
    finish("shared memory");
}

__global__ void vote_at_barriers() {
    const int thread = threadIdx.x;
    EXPECT(__syncthreads_count(thread % 3 == 0) == 34);
    EXPECT(__syncthreads_and(thread < 100) && !__syncthreads_and(thread != 99));
    EXPECT(__syncthreads_or(thread == 70) && !__syncthreads_or(thread == 100));
    if (thread < 5) {
        asm volatile("exit;");
    }
    if (thread >= 45) {
        return;
    }
    __shared__ int values[45];
    values[thread] = thread;
    __syncthreads();
    EXPECT(values[49 - thread] == 49 - thread);
}

__global__ void shuffle() {
    const int lane = threadIdx.x % warpSize;
    const int own = threadIdx.x * 10;
    EXPECT(__shfl_sync(whole_warp, own, 35) == own + (3 - lane) * 10);
    EXPECT(__shfl_sync(whole_warp, own, 1, 8) == own + (1 - lane % 8) * 10);
    EXPECT(__shfl_up_sync(whole_warp, own, 3, 16) == (lane % 16 < 3 ? own : own - 30));
    EXPECT(__shfl_down_sync(whole_warp, own + 0.5F, 5) == (lane + 5 > 31 ? own : own + 50) + 0.5F);
    EXPECT(__shfl_xor_sync(whole_warp, own / 3.0, 6) == (threadIdx.x ^ 6) * 10 / 3.0);
    EXPECT(__shfl_xor_sync(whole_warp, (1LL << 40) * lane, 1) == (1LL << 40) * (lane ^ 1));
    if (lane % 2 == 0) {
        EXPECT(__shfl_sync(0x55555555, lane, 30) == 30);
    } else {
        EXPECT(__shfl_sync(0xaaaaaaaa, lane, 1) == 1);
    }
}

__global__ void vote_and_match() {
    const int lane = threadIdx.x % warpSize;
    EXPECT(__ballot_sync(whole_warp, lane % 4 == 1) == 0x22222222);
    EXPECT(__all_sync(whole_warp, lane < 32) && !__all_sync(whole_warp, lane != 9));
    EXPECT(__any_sync(whole_warp, lane == 31) && !__any_sync(whole_warp, 0));
    EXPECT(__uni_sync(whole_warp, 0) && !__uni_sync(whole_warp, lane < 3));
    EXPECT(__match_any_sync(whole_warp, lane / 8) == 0xffU << (lane / 8 * 8));
    EXPECT(__match_any_sync(whole_warp, (1LL << 40) * (lane % 2)) == 0x55555555U << (lane % 2));
    int same = 0;
    EXPECT(__match_all_sync(whole_warp, 2.5F, &same) == whole_warp && same);
    EXPECT(__match_all_sync(whole_warp, lane, &same) == 0 && !same);
#if __CUDA_ARCH__ >= 800 || defined(WARPROOM_CPU_DEVICE)
    EXPECT(__reduce_add_sync(whole_warp, lane) == 496);
    EXPECT(__reduce_min_sync(whole_warp, lane - 5) == -5 && __reduce_max_sync(whole_warp, lane - 5) == 26);
    EXPECT(__reduce_min_sync(whole_warp, lane - 5U) == 0 &&
           __reduce_max_sync(whole_warp, lane - 5U) == UINT_MAX);
    EXPECT(__reduce_and_sync(whole_warp, lane | 64U) == 64 &&
           __reduce_or_sync(whole_warp, 1U << lane) == whole_warp);
    EXPECT(__reduce_xor_sync(whole_warp, lane + 1U) == 32);
#endif
}

/// The block's second warp has only eight lanes.
__global__ void diverge(unsigned* masks) {
    const int lane = threadIdx.x % warpSize;
    const unsigned present = threadIdx.x < 32 ? whole_warp : 0xff;
    EXPECT(__ballot_sync(whole_warp, 1) == present);
    if (lane < 4) {
        masks[threadIdx.x] = __activemask();
        EXPECT(masks[threadIdx.x] == 0xf);
    }
    __syncwarp();
    EXPECT(__activemask() == present);
    if (lane >= 6) {
        return;
    }
    EXPECT(__ballot_sync(whole_warp, lane > 0) == 0x3e);
}

__global__ void sum_within_warp() {
    __shared__ int values[64];
    const int lane = threadIdx.x;
    values[lane] = lane;
    values[lane + 32] = 0;
    for (int distance = 16; distance > 0; distance /= 2) {
        __syncwarp();
        const int other = values[lane + distance];
        __syncwarp();
        values[lane] += other;
    }
    EXPECT(lane != 0 || values[0] == 496);

    // The old way, which counts on the warp moving in step.
    volatile int* in_step = values;
    __syncwarp();
    in_step[lane] = lane;
    for (int distance = 16; distance > 0; distance /= 2) {
        in_step[lane] = in_step[lane] + in_step[lane + distance];
    }
    EXPECT(lane != 0 || in_step[0] == 496);
}

__global__ void use_groups() {
    const cg::thread_block block = cg::this_thread_block();
    const int rank = block.thread_rank();
    __shared__ int values[128];
    values[rank] = rank;
    block.sync();
    EXPECT(block.size() == 128 && values[127 - rank] == 127 - rank);

    const auto warp = cg::tiled_partition<32>(block);
    const auto eight = cg::tiled_partition<8>(warp);
    EXPECT(warp.meta_group_rank() == rank / 32 && eight.thread_rank() == rank % 8);
    EXPECT(eight.shfl(rank, 2) == rank / 8 * 8 + 2 && eight.ballot(rank % 2) == 0xaa);
    EXPECT(cg::reduce(eight, rank % 8, cg::plus<int>()) == 28);
    EXPECT(cg::reduce(warp, rank + 0.5F, cg::greater<float>()) == rank / 32 * 32 + 31.5F);
    EXPECT(cg::inclusive_scan(warp, 1) == rank % 32 + 1);
    EXPECT(cg::binary_partition(warp, rank % 32 < 10).size() == (rank % 32 < 10 ? 10 : 22));

    const cg::thread_group sixteen = cg::tiled_partition(block, 16);
    sixteen.sync();
    EXPECT(sixteen.thread_rank() == rank % 16);
    if (rank % 4 == 0) {
        const cg::coalesced_group active = cg::coalesced_threads();
        EXPECT(active.size() == 8 && active.shfl(rank, 1) == rank / 32 * 32 + 4);
    }
}

struct Totals {
    int sum, difference, least, greatest, swapped, all_bits, any_bits, odd_bits, in_block;
    unsigned greatest_unsigned, up, down, scoped_greatest, scoped_up;
    unsigned long long wide_sum, wide_greatest, wide_swapped;
    long long wide_least;
    float real_sum, scoped_real_sum;
    double double_sum;
    unsigned short narrow;
};

template <class Value>
__device__ void add_one_by_swapping(Value* address) {
    for (Value guess = 0, seen; (seen = atomicCAS(address, guess, Value(guess + 1))) != guess;) {
        guess = seen;
    }
}

__device__ void add_to(Totals& totals, int number) {
    atomicAdd(&totals.sum, number);
    atomicSub(&totals.difference, 2);
    atomicMin(&totals.least, 5 - number);
    atomicMax(&totals.greatest, number - 5);
    add_one_by_swapping(&totals.swapped);
    atomicAnd(&totals.all_bits, ~(1 << number % 8));
    atomicOr(&totals.any_bits, 1 << number % 12);
    atomicXor(&totals.odd_bits, number + 1);
    atomicMax(&totals.greatest_unsigned, number - 1U);
    atomicInc(&totals.up, 99);
    atomicDec(&totals.down, 99);
    atomicMax_system(&totals.scoped_greatest, number - 1U);
    atomicInc_system(&totals.scoped_up, 99);
    atomicAdd(&totals.wide_sum, 1ULL << 33);
    atomicMax(&totals.wide_greatest, (1ULL << 40) * number);
    add_one_by_swapping(&totals.wide_swapped);
    atomicMin(&totals.wide_least, -(1LL << 40) * number);
    atomicAdd(&totals.real_sum, 0.5F);
    atomicAdd_system(&totals.scoped_real_sum, 2.0F);
    atomicAdd(&totals.double_sum, 0.25);
    add_one_by_swapping(&totals.narrow);
}

__global__ void add_atomically(Totals* global, Totals* of_one_block) {
    __shared__ Totals shared;
    if (threadIdx.x == 0) {
        shared = Totals{.all_bits = -1};
    }
    __syncthreads();
    add_to(*global, blockIdx.x * blockDim.x + threadIdx.x);
    add_to(shared, threadIdx.x);
    atomicAdd_block(&shared.in_block, 3);
    __syncthreads();
    if (threadIdx.x == 0 && blockIdx.x == 1) {
        EXPECT(atomicExch(&shared.in_block, 7) == 3 * blockDim.x && shared.in_block == 7);
        *of_one_block = shared;
    }
}

void check_totals(const Totals& totals, int threads) {
    int odd_bits = 0;
    for (int number = 1; number <= threads; ++number) {
        odd_bits ^= number;
    }
    CHECK(totals.sum == threads * (threads - 1) / 2 && totals.difference == -2 * threads);
    CHECK(totals.least == 6 - threads && totals.greatest == threads - 6);
    CHECK(totals.swapped == threads && totals.wide_swapped == threads && totals.narrow == threads);
    CHECK(totals.all_bits == ~0xff && totals.any_bits == 0xfff && totals.odd_bits == odd_bits);
    CHECK(totals.greatest_unsigned == UINT_MAX && totals.scoped_greatest == UINT_MAX);
    CHECK(totals.up == threads % 100 && totals.scoped_up == totals.up && totals.down == 100 - totals.up);
    CHECK(totals.wide_sum == (1ULL << 33) * threads && totals.wide_greatest == (1ULL << 40) * (threads - 1));
    CHECK(totals.wide_least == -(1LL << 40) * (threads - 1));
    CHECK(totals.real_sum == threads * 0.5F && totals.scoped_real_sum == threads * 2.0F);
    CHECK(totals.double_sum == threads * 0.25);
}

__global__ void wait_for_others(volatile int* flags, int* lock, volatile int* guarded) {
    __shared__ volatile int turn;
    turn = 0;
    __syncthreads();
    // The first threads wait for the last, which a plain loop over the threads would never reach.
    if (threadIdx.x == 0) {
        while (flags[blockIdx.x] == 0) {
        }
    } else if (threadIdx.x == 32) {
        while (turn == 0) {
        }
    } else if (threadIdx.x == 95) {
        __nanosleep(1000);
        turn = 1;
        __threadfence_block();
        flags[blockIdx.x] = 1;
        __threadfence_system();
    }
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *guarded = *guarded + 1;
    __threadfence();
    atomicExch(lock, 0);
}

int main() {
    check_indices();
    check_shared_memory();

    vote_at_barriers<<<5, 100>>>();
    finish("barriers");

    const DeviceArray<unsigned> masks(40);
    shuffle<<<3, 96>>>();
    vote_and_match<<<3, 64>>>();
    diverge<<<1, 40>>>(masks.data());
    sum_within_warp<<<3, 32>>>();
    finish("warps");

    use_groups<<<3, 128>>>();
    finish("cooperative groups");

    const DeviceArray<Totals> totals(std::vector<Totals>(2, Totals{.all_bits = -1}));
    add_atomically<<<16, 64>>>(totals.data(), totals.data() + 1);
    check_totals(totals.read()[0], 16 * 64);
    check_totals(totals.read()[1], 64);
    finish("atomics");

    const DeviceArray<int> words(6);
    wait_for_others<<<4, 96>>>(words.data(), words.data() + 4, words.data() + 5);
    CHECK(words.read()[5] == 4 * 96);
    finish("locks and flags");
    return failures != 0;
}
