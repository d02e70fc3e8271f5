#pragma once

// What the kernels of one step are given.
//
// A step reads one Store and writes the other. So the host can queue many steps without looking, and if one
// finds that it lacks room, nothing is lost: it says so in its Tally, the steps behind it do nothing, and the
// host makes room and queues it again.

#include "gpu/workloads/psystem/engines/rule_table.hpp"

#include <cuda_runtime.h>

namespace warproom::psystem::device {

using Total = unsigned long long; ///< the 64-bit type that atomics take

constexpr unsigned warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFF;
constexpr unsigned block_size = 128;

/// An elementary membrane's objects are a row of cells. A cell is four words, each with an object below and
/// its count above; or, once some count has outgrown that, one object and a count of 64 bits. An object may
/// have several entries, and unused words are 0.
///
/// One thread works on one membrane. The rows of a warp's membranes are interleaved, so that its threads
/// read a whole stripe of 32 cells together.
using Cell = uint4;
constexpr unsigned words_a_cell = 4;
constexpr unsigned longest_row = 1U << 26U;
constexpr Total most_stripes = most_membranes;

/// A membrane with children keeps its objects in a hash table of these, where many threads can find and add
/// to them. The skin's has a slot for every object, so nothing collides there.
struct alignas(16) Slot {
    Object object;
    std::uint32_t taken; ///< by the children's send-ins, in the step being selected
    Total count;
};

struct alignas(16) Record {
    Position parent;
    std::uint32_t place; ///< its row's first stripe, or its table's number
    std::uint32_t cells : 27;
    std::uint32_t tidy_order : 5; ///< the bit width of `cells` when no object had two entries, or less
    State state;
    std::uint16_t height;
};

struct alignas(8) Plan {
    std::uint32_t rule;    ///< the one chosen, or no_rule
    std::uint32_t entries; ///< that evolution will leave, at most
};

struct Tables {
    Slot* slots;
    std::uint32_t skin_size; ///< a power of two, as is `size`
    std::uint32_t size;

    __host__ __device__ std::uint32_t size_of(std::uint32_t table) const {
        return table == 0 ? skin_size : size;
    }
    /// With the skin's.
    std::size_t slots_in(Total tables) const { return skin_size + tables * size; }
    __host__ __device__ Slot* begin(std::uint32_t table) const {
        return table == 0 ? slots : slots + skin_size + std::size_t{table - 1} * size;
    }
};

/// How much a Store holds, or a configuration needs. Tables are counted without the skin's.
struct Room {
    Total membranes;
    Total stripes;
    Total tables;
};

/// One configuration.
struct Store {
    Record* records;
    Plan* plans;
    Position* firsts;  ///< where each membrane's copies start in the next line
    Position* origins; ///< which membrane of the last line each came from
    Cell* cells;
    Tables tables;
    Room room;
    bool is_wide;
};

enum Trouble : std::uint32_t {
    lacks_room = 1,
    table_is_full = 2,
    needs_wide_cells = 4,
    object_is_scarce = 8, ///< siblings want more copies than their parent has
    overflowed = 16,
};

/// What one step found out. It starts as zeros.
struct alignas(64) Tally {
    Room next;
    Bid inverted_skin_bid; ///< inverted, so that 0 is no bid
    std::uint32_t applies_a_rule;
    std::uint32_t reshapes; ///< some membrane divides or dissolves
    std::uint32_t troubles;
};

struct Step {
    Rules rules;
    Store from;
    Store to;
    Tables inboxes; ///< for each table of `from`: what it holds after evolution and communication
    Total* block_totals;
    Tally* tally; ///< the last step's is before it
    std::uint64_t number;
    std::uint64_t seed;
    unsigned object_bits;
    bool is_seeded;
    bool always_tidies; ///< each object must have one entry, since its whole count matters

    /// 0 if the step before halted or was in trouble, and so this one must do nothing.
    __device__ Position membranes() const {
        const Tally& last = tally[-1];
        return last.applies_a_rule != 0 && last.troubles == 0 ? static_cast<Position>(last.next.membranes)
                                                              : 0;
    }

    __device__ Chance chance(Position position) const { return {is_seeded, seed, number, position}; }
    __device__ void report(Trouble trouble) const { atomicOr(&tally->troubles, trouble); }
    __device__ const ListedRule& chosen(Position position) const {
        return rules.listed[from.plans[position].rule];
    }
    __device__ std::uint32_t skins_rule() const { return rule_of(~tally->inverted_skin_bid); }
};

__device__ inline unsigned lane() {
    return threadIdx.x % warp_size;
}

__device__ inline unsigned thread_in_grid() {
    return blockIdx.x * block_size + threadIdx.x;
}

__device__ inline unsigned grid_size() {
    return gridDim.x * block_size;
}

__host__ __device__ inline Cell* row_of(const Store& store, const Record& record, Position position) {
    return store.cells + std::size_t{record.place} * warp_size + position % warp_size;
}

/// The sum of `value` over the threads before this one, and in `total` over all. The whole block calls it.
__device__ inline Total sum_before(Total value, Total& total) {
    __shared__ Total warp_totals[block_size / warp_size];
    Total sum = value;
    for (unsigned distance = 1; distance < warp_size; distance *= 2) {
        const Total other = __shfl_up_sync(whole_warp, sum, distance);
        sum += lane() >= distance ? other : 0;
    }
    __syncthreads();
    if (lane() == warp_size - 1) {
        warp_totals[threadIdx.x / warp_size] = sum;
    }
    __syncthreads();
    total = 0;
    for (unsigned warp = 0; warp < block_size / warp_size; ++warp) {
        sum += warp < threadIdx.x / warp_size ? warp_totals[warp] : 0;
        total += warp_totals[warp];
    }
    return sum - value;
}

} // namespace warproom::psystem::device
