#pragma once

// What the kernels of network.h and their launches agree on.

#define SORT_WINDOW_BITS 5
#define SORT_HELD (1 << SORT_WINDOW_BITS)
#define SORT_TILE_BITS 13
#define SORT_TILE (1u << SORT_TILE_BITS)
#define SORT_THREADS (SORT_TILE / SORT_HELD)
