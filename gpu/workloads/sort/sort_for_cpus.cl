// The kernels of sort.cl for a CPU, which pays dearly for barriers and for compiling unrolled code. One
// work-item does the work of a whole group, on vectors of eight keys.

#include "keys.h"
#include "sizes.h"

#define VECTORS (SORT_TILE / 8)

/// The lanes that `is_upper` marks keep the larger key.
#define STEP_IN_VECTOR(keys, partners, is_upper)                                                             \
    select(min(keys, keys.partners), max(keys, keys.partners), is_upper)
#define BIT_0 (int8)(0, -1, 0, -1, 0, -1, 0, -1)
#define BIT_1 (int8)(0, 0, -1, -1, 0, 0, -1, -1)
#define BIT_2 (int8)(0, 0, 0, 0, -1, -1, -1, -1)

SORT_FUNCTION void order(int8* lower, int8* upper, bool begins_stage) {
    const int8 partner = begins_stage ? (*upper).s76543210 : *upper;
    const int8 larger = max(*lower, partner);
    *lower = min(*lower, partner);
    *upper = begins_stage ? larger.s76543210 : larger;
}

/// The steps of a stage from the one that compares vectors `top` apart.
SORT_FUNCTION void finish_stage(int8* tile, uint top, bool begins_stage) {
    for (uint apart = top; apart > 0; apart /= 2) {
        const bool mirrors = begins_stage && apart == top;
        for (uint pair = 0; pair < VECTORS / 2; ++pair) {
            const uint lower = pair + (pair & ~(apart - 1));
            order(&tile[lower], &tile[lower ^ (mirrors ? 2 * apart - 1 : apart)], mirrors);
        }
    }
    for (uint at = 0; at < VECTORS; ++at) {
        int8 keys = tile[at];
        keys = STEP_IN_VECTOR(keys, s45670123, BIT_2);
        keys = STEP_IN_VECTOR(keys, s23016745, BIT_1);
        tile[at] = STEP_IN_VECTOR(keys, s10325476, BIT_0);
    }
}

typedef union {
    int keys[SORT_TILE];
    int8 vectors[VECTORS];
} Tile;

SORT_FUNCTION void load_tile(Tile* tile, const __global int* keys, uint count, bool are_floats) {
    for (uint at = 0; at < count; ++at) {
        tile->keys[at] = are_floats ? key_of_float(keys[at]) : keys[at];
    }
    for (uint at = count; at < SORT_TILE; ++at) {
        tile->keys[at] = SORT_LARGEST_KEY;
    }
}

SORT_FUNCTION void store_tile(const Tile* tile, __global int* keys, uint count, bool as_floats) {
    for (uint at = 0; at < count; ++at) {
        keys[at] = as_floats ? float_of_key(tile->keys[at]) : tile->keys[at];
    }
}

__kernel void sort_tiles(__global int* keys, uint count, int from_floats, int to_floats) {
    const uint start = get_global_id(0) * SORT_TILE;
    Tile tile;
    load_tile(&tile, keys + start, min(count - start, SORT_TILE), from_floats);
    for (uint at = 0; at < VECTORS; ++at) {
        int8 eight = tile.vectors[at];
        eight = STEP_IN_VECTOR(eight, s10325476, BIT_0);
        eight = STEP_IN_VECTOR(eight, s32107654, BIT_1);
        eight = STEP_IN_VECTOR(eight, s10325476, BIT_0);
        eight = STEP_IN_VECTOR(eight, s76543210, BIT_2);
        eight = STEP_IN_VECTOR(eight, s23016745, BIT_1);
        tile.vectors[at] = STEP_IN_VECTOR(eight, s10325476, BIT_0);
    }
    for (uint top = 1; top < VECTORS; top *= 2) {
        finish_stage(tile.vectors, top, true);
    }
    store_tile(&tile, keys + start, min(count - start, SORT_TILE), to_floats);
}

__kernel void merge_tiles(__global int* keys, uint count, int to_floats) {
    const uint start = get_global_id(0) * SORT_TILE;
    Tile tile;
    load_tile(&tile, keys + start, min(count - start, SORT_TILE), false);
    finish_stage(tile.vectors, VECTORS / 2, false);
    store_tile(&tile, keys + start, min(count - start, SORT_TILE), to_floats);
}

/// Compares the SORT_THREADS keys from `lower` with those from `upper`, which may reach past the end.
SORT_FUNCTION void order_rows(__global int* keys, uint count, uint lower, uint upper, bool mirrors) {
    const uint inside = upper < count ? min(count - upper, SORT_THREADS) : 0;
    uint at = 0;
    for (; at + 8 <= inside; at += 8) {
        __global int* place = keys + lower + (mirrors ? SORT_THREADS - 8 - at : at);
        int8 smaller = vload8(0, place);
        int8 larger = vload8(0, keys + upper + at);
        order(&smaller, &larger, mirrors);
        vstore8(smaller, 0, place);
        vstore8(larger, 0, keys + upper + at);
    }
    for (; at < inside; ++at) {
        __global int* place = keys + lower + (mirrors ? SORT_THREADS - 1 - at : at);
        const int smaller = min(*place, keys[upper + at]);
        keys[upper + at] = max(*place, keys[upper + at]);
        *place = smaller;
    }
}

/// What each thread of a group would hold makes SORT_HELD rows, which stay in the cache.
__kernel void step_across(__global int* keys, uint count, int low, int steps, int begins_stage) {
    const uint thread = get_global_id(0) * SORT_THREADS;
    const uint plain = (thread >> low << (low + SORT_WINDOW_BITS)) + (thread & ((1u << low) - 1));
    const uint mirrored = plain ^ ((1u << low) - SORT_THREADS);
    const uint top = 1u << (steps - 1);
    for (uint apart = top; apart > 0; apart /= 2) {
        const bool mirrors = begins_stage && apart == top;
        for (uint pair = 0; pair < SORT_HELD / 2; ++pair) {
            const uint lower = pair + (pair & ~(apart - 1));
            const uint upper = lower ^ (mirrors ? 2 * apart - 1 : apart);
            order_rows(keys, count, (begins_stage && (lower & top) != 0 ? mirrored : plain) + (lower << low),
                       (begins_stage && (upper & top) != 0 ? mirrored : plain) + (upper << low), mirrors);
        }
    }
}
