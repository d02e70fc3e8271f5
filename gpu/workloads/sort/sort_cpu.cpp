// The network that network.h explains, on vectors of eight keys.

#include "core/process/parallel.hpp"
#include "gpu/workloads/sort/keys.h"
#include "gpu/workloads/sort/sort.hpp"

#include <algorithm>
#include <bit>
#include <memory>

// Vectors never cross a call here: whatever takes one is inlined into a function with a build for AVX2.
#pragma GCC diagnostic ignored "-Wpsabi"

namespace warproom::compute {
namespace {

constexpr std::size_t lanes = 8;
using Keys = int __attribute__((vector_size(lanes * sizeof(int))));
struct alignas(sizeof(int) * lanes) Vector {
    Keys keys;
};

// In vectors. A leaf fits the first cache, and a tile the second.
constexpr std::size_t leaf = 512;
constexpr std::size_t tile = 8192;

[[gnu::always_inline]] inline void order(Keys& lower, Keys& upper) {
    const Keys smaller = lower < upper ? lower : upper;
    upper = lower < upper ? upper : lower;
    lower = smaller;
}

template <int Partner>
[[gnu::always_inline]] inline void swap_lanes(Keys& keys) {
    keys = __builtin_shufflevector(keys, keys, 0 ^ Partner, 1 ^ Partner, 2 ^ Partner, 3 ^ Partner,
                                   4 ^ Partner, 5 ^ Partner, 6 ^ Partner, 7 ^ Partner);
}

/// The lanes that have `Bit` keep the larger key.
template <int Bit, int Partner>
[[gnu::always_inline]] inline void step_in_vector(Keys& keys) {
    Keys larger = keys;
    swap_lanes<Partner>(larger);
    order(keys, larger);
    constexpr auto from = [](int lane) { return (lane & Bit) != 0 ? lane + 8 : lane; };
    keys = __builtin_shufflevector(keys, larger, from(0), from(1), from(2), from(3), from(4), from(5),
                                   from(6), from(7));
}

[[gnu::always_inline]] inline void merge_vector(Keys& keys) {
    step_in_vector<4, 4>(keys);
    step_in_vector<2, 2>(keys);
    step_in_vector<1, 1>(keys);
}

/// One step on the pairs numbered from `first` to `last`, whose runs are twice `half` long.
[[gnu::always_inline]] inline void step(Vector* all, std::size_t size, std::size_t half, bool begins_stage,
                                        std::size_t first, std::size_t last) {
    for (std::size_t pair = first; pair < last; ++pair) {
        const std::size_t lower = pair + (pair & ~(half - 1));
        const std::size_t upper = lower ^ (begins_stage ? 2 * half - 1 : half);
        if (upper >= size) {
            continue;
        }
        Keys partner = all[upper].keys;
        begins_stage ? swap_lanes<7>(partner) : void();
        order(all[lower].keys, partner);
        begins_stage ? swap_lanes<7>(partner) : void();
        all[upper].keys = partner;
    }
}

/// The steps from `half` down. Those that stay within a leaf are taken leaf by leaf.
[[gnu::always_inline]] inline void finish_stage(Vector* all, std::size_t size, std::size_t half) {
    for (; half >= leaf; half /= 2) {
        step(all, size, half, false, 0, std::bit_ceil(size) / 2);
    }
    for (std::size_t start = 0; start < size; start += leaf) {
        const std::size_t held = std::min(leaf, size - start);
        for (std::size_t each = half; each > 0; each /= 2) {
            step(all + start, held, each, false, 0, std::bit_ceil(held) / 2);
        }
        for (std::size_t at = start; at < start + held; ++at) {
            merge_vector(all[at].keys);
        }
    }
}

[[gnu::target_clones("avx2", "default")]] void sort_tile(Vector* all, std::size_t size) {
    for (std::size_t at = 0; at < size; ++at) {
        Keys& keys = all[at].keys;
        step_in_vector<1, 1>(keys);
        step_in_vector<2, 3>(keys);
        step_in_vector<1, 1>(keys);
        step_in_vector<4, 7>(keys);
        step_in_vector<2, 2>(keys);
        step_in_vector<1, 1>(keys);
    }
    for (std::size_t half = 1; half < size; half *= 2) {
        step(all, size, half, true, 0, std::bit_ceil(size) / 2);
        finish_stage(all, size, half / 2);
    }
}

[[gnu::target_clones("avx2", "default")]] void merge_tile(Vector* all, std::size_t size) {
    finish_stage(all, size, tile / 2);
}

[[gnu::target_clones("avx2", "default")]] void step_across(Vector* all, std::size_t size, std::size_t half,
                                                           bool begins_stage, std::size_t part) {
    step(all, size, half, begins_stage, part * tile, (part + 1) * tile);
}

} // namespace

void sort_on_cpu(int* keys, std::uint32_t count, bool are_floats) {
    const std::size_t size = (count + lanes - 1) / lanes;
    const auto vectors = std::make_unique_for_overwrite<Vector[]>(size);
    vectors[size - 1].keys = Keys{} + SORT_LARGEST_KEY;
    const auto for_each_tile = [&](const auto& work) {
        on_all_cores((size + tile - 1) / tile,
                     [&](std::size_t number) { work(number * tile, std::min(tile, size - number * tile)); });
    };
    const auto key_after = [&](std::size_t vector) { return std::min<std::size_t>(vector * lanes, count); };

    for_each_tile([&](std::size_t start, std::size_t held) {
        for (std::size_t at = start * lanes; at < key_after(start + held); ++at) {
            vectors[at / lanes].keys[at % lanes] = are_floats ? key_of_float(keys[at]) : keys[at];
        }
        sort_tile(&vectors[start], held);
    });
    for (std::size_t top = tile; top < size; top *= 2) {
        for (std::size_t half = top; half >= tile; half /= 2) {
            on_all_cores(std::bit_ceil(size) / 2 / tile, [&](std::size_t part) {
                step_across(vectors.get(), size, half, half == top, part);
            });
        }
        for_each_tile([&](std::size_t start, std::size_t held) { merge_tile(&vectors[start], held); });
    }
    for_each_tile([&](std::size_t start, std::size_t held) {
        for (std::size_t at = start * lanes; at < key_after(start + held); ++at) {
            const int key = vectors[at / lanes].keys[at % lanes];
            keys[at] = are_floats ? float_of_key(key) : key;
        }
    });
}

} // namespace warproom::compute
