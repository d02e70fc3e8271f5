#pragma once

// Batcher's bitonic network, for a GPU.
//
// Stage s makes sorted runs of 2^s keys, in s steps. Its first step compares each key with its mirror image
// in the run. The others compare keys whose indexes differ in one bit: bit s - 2, and so on down to bit 0.
//
// Memory is the cost, so a thread holds 32 keys in registers, whose indexes differ in a window of five bits,
// and takes up to five steps before it puts them back. The steps on the lowest 13 bits stay within a tile,
// which one group of threads keeps in shared memory.

#include "keys.h"
#include "sizes.h"

#ifdef __OPENCL_VERSION__
#define SORT_GLOBAL __global
#define SORT_SHARED __local
#define SORT_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define SORT_GLOBAL
#define SORT_SHARED
#define SORT_BARRIER() __syncthreads()
#endif

#ifndef SORT_GAP
#define SORT_GAP 1
#endif
/// Where a tile has that key. A gap after every 32 keeps a warp's threads in different banks.
#define SORT_SPREAD(index) ((index) + (index) / 32 * SORT_GAP)

/// Compares each key that lacks this bit with the one whose index differs by `partner`.
SORT_FUNCTION void compare_held(int* held, int bit, int partner) {
#pragma unroll
    for (int at = 0; at < SORT_HELD; ++at) {
        if ((at >> bit & 1) == 0) {
            const int smaller = min(held[at], held[at ^ partner]);
            held[at ^ partner] = max(held[at], held[at ^ partner]);
            held[at] = smaller;
        }
    }
}

/// The steps on the lowest `steps` bits of the window. Unrolled, every index is a constant, as a register's
/// must be.
SORT_FUNCTION void take_steps(int* held, int steps, bool begins_stage) {
    // As sets of bits: from `bit == steps - 1` a compiler would conclude that it may index by `steps`.
    const int mirroring = begins_stage ? 1 << (steps - 1) : 0;
    const int halving = (1 << steps) - 1 - mirroring;
#pragma unroll
    for (int bit = SORT_WINDOW_BITS - 1; bit >= 0; --bit) {
        if ((mirroring >> bit & 1) != 0) {
            compare_held(held, bit, (2 << bit) - 1);
        }
        if ((halving >> bit & 1) != 0) {
            compare_held(held, bit, 1 << bit);
        }
    }
}

/// The index of a thread's first key, when the window begins at bit `low`.
SORT_FUNCTION unsigned first_held(unsigned thread, int low) {
    return (thread >> low << (low + SORT_WINDOW_BITS)) + (thread & ((1u << low) - 1));
}

/// A mirror image differs in the bits below the window too, so the upper half of a run is held from there.
SORT_FUNCTION bool is_mirrored(int at, int steps, bool begins_stage) {
    return begins_stage && (at >> (steps - 1) & 1) != 0;
}

SORT_FUNCTION void step_in_tile(SORT_SHARED int* tile, unsigned thread, int low, int steps,
                                bool begins_stage) {
    const unsigned first = first_held(thread, low);
    SORT_SHARED int* plain = tile + SORT_SPREAD(first);
    SORT_SHARED int* mirrored = tile + SORT_SPREAD(first ^ ((1u << low) - 1));
    int held[SORT_HELD];
#pragma unroll
    for (int at = 0; at < SORT_HELD; ++at) {
        held[at] = (is_mirrored(at, steps, begins_stage) ? mirrored : plain)[SORT_SPREAD(at << low)];
    }
    take_steps(held, steps, begins_stage);
#pragma unroll
    for (int at = 0; at < SORT_HELD; ++at) {
        (is_mirrored(at, steps, begins_stage) ? mirrored : plain)[SORT_SPREAD(at << low)] = held[at];
    }
    SORT_BARRIER();
}

/// `keys` and `count` are from the tile's start.
SORT_FUNCTION void load_tile(SORT_SHARED int* tile, const SORT_GLOBAL int* keys, unsigned count,
                             unsigned thread, bool are_floats) {
#pragma unroll
    for (unsigned row = 0; row < SORT_TILE; row += SORT_THREADS) {
        const int padding = are_floats ? float_of_key(SORT_LARGEST_KEY) : SORT_LARGEST_KEY;
        const int value = row + thread < count ? (keys + thread)[row] : padding;
        tile[SORT_SPREAD(thread) + SORT_SPREAD(row)] = are_floats ? key_of_float(value) : value;
    }
    SORT_BARRIER();
}

SORT_FUNCTION void store_tile(const SORT_SHARED int* tile, SORT_GLOBAL int* keys, unsigned count,
                              unsigned thread, bool as_floats) {
#pragma unroll
    for (unsigned row = 0; row < SORT_TILE; row += SORT_THREADS) {
        const int key = tile[SORT_SPREAD(thread) + SORT_SPREAD(row)];
        if (row + thread < count) {
            (keys + thread)[row] = as_floats ? float_of_key(key) : key;
        }
    }
}

/// Stages 1 to 13, with windows at bits 8, 5 and 0.
SORT_FUNCTION void sort_tile(SORT_SHARED int* tile, unsigned thread) {
    SORT_SHARED int* own = tile + SORT_SPREAD(thread * SORT_HELD);
    int held[SORT_HELD];
#pragma unroll
    for (int at = 0; at < SORT_HELD; ++at) {
        held[at] = own[at];
    }
#pragma unroll
    for (int stage = 1; stage <= 5; ++stage) {
        take_steps(held, stage, true);
    }
#pragma unroll
    for (int at = 0; at < SORT_HELD; ++at) {
        own[at] = held[at];
    }
    SORT_BARRIER();

    for (int stage = 6; stage <= 10; ++stage) {
        step_in_tile(tile, thread, 5, stage - 5, true);
        step_in_tile(tile, thread, 0, 5, false);
    }
    for (int stage = 11; stage <= SORT_TILE_BITS; ++stage) {
        step_in_tile(tile, thread, 8, stage - 8, true);
        step_in_tile(tile, thread, 5, 3, false);
        step_in_tile(tile, thread, 0, 5, false);
    }
}

/// The last 13 steps of a later stage.
SORT_FUNCTION void merge_tile(SORT_SHARED int* tile, unsigned thread) {
    step_in_tile(tile, thread, 8, 5, false);
    step_in_tile(tile, thread, 5, 3, false);
    step_in_tile(tile, thread, 0, 5, false);
}

/// Up to five of the steps that reach from one tile to another. Neighbouring threads hold neighbouring keys,
/// so every access is coalesced.
SORT_FUNCTION void step_across_tiles(SORT_GLOBAL int* keys, unsigned count, unsigned thread, int low,
                                     int steps, bool begins_stage) {
    const unsigned plain = first_held(thread, low);
    const unsigned mirrored = plain ^ ((1u << low) - 1);
    int held[SORT_HELD];
#pragma unroll
    for (int at = 0; at < SORT_HELD; ++at) {
        const unsigned index =
            (is_mirrored(at, steps, begins_stage) ? mirrored : plain) + ((unsigned)at << low);
        held[at] = index < count ? keys[index] : SORT_LARGEST_KEY;
    }
    take_steps(held, steps, begins_stage);
#pragma unroll
    for (int at = 0; at < SORT_HELD; ++at) {
        const unsigned index =
            (is_mirrored(at, steps, begins_stage) ? mirrored : plain) + ((unsigned)at << low);
        if (index < count) {
            keys[index] = held[at];
        }
    }
}
