#pragma once

#include "gpu/workloads/sort/sizes.h"

#include <algorithm>
#include <cstdint>

namespace warproom::compute {

/// Calls those that launch the three kernels, in order. Each gets the number of groups first.
template <class SortTiles, class StepAcross, class MergeTiles>
void launch_sort_passes(std::uint32_t count, SortTiles sort_tiles, StepAcross step_across,
                        MergeTiles merge_tiles) {
    const auto runs_of = [count](int bits) { return ((count - 1) >> bits) + 1; };
    const std::uint32_t tiles = runs_of(SORT_TILE_BITS);
    sort_tiles(tiles, tiles == 1);
    for (int stage = SORT_TILE_BITS + 1; runs_of(stage - 1) > 1; ++stage) {
        for (int top = stage; top > SORT_TILE_BITS; top -= SORT_WINDOW_BITS) {
            const int low = std::max(top - SORT_WINDOW_BITS, SORT_TILE_BITS);
            step_across((runs_of(low + SORT_WINDOW_BITS) << low) / SORT_THREADS, low, top - low,
                        top == stage);
        }
        merge_tiles(tiles, runs_of(stage) == 1);
    }
}

} // namespace warproom::compute
