#include "network.h"

#define SORT_KERNEL __kernel __attribute__((reqd_work_group_size(SORT_THREADS, 1, 1))) void

SORT_KERNEL sort_tiles(__global int* keys, unsigned count, int from_floats, int to_floats) {
    __local int tile[SORT_SPREAD(SORT_TILE)];
    const unsigned start = get_group_id(0) * SORT_TILE;
    load_tile(tile, keys + start, count - start, get_local_id(0), from_floats);
    sort_tile(tile, get_local_id(0));
    store_tile(tile, keys + start, count - start, get_local_id(0), to_floats);
}

SORT_KERNEL step_across(__global int* keys, unsigned count, int low, int steps, int begins_stage) {
    step_across_tiles(keys, count, get_global_id(0), low, steps, begins_stage);
}

SORT_KERNEL merge_tiles(__global int* keys, unsigned count, int to_floats) {
    __local int tile[SORT_SPREAD(SORT_TILE)];
    const unsigned start = get_group_id(0) * SORT_TILE;
    load_tile(tile, keys + start, count - start, get_local_id(0), false);
    merge_tile(tile, get_local_id(0));
    store_tile(tile, keys + start, count - start, get_local_id(0), to_floats);
}
