#pragma once

#include "gpu/workloads/psystem/cuda/multisets.cuh"

namespace warproom::psystem::device {

/// One state's share of the census. It starts as zeros.
struct StateCount {
    Total membranes;
    Total inverted_first;
    /// The sums of the low and high halves of counts, which cannot overflow.
    Total low;
    Total high;
};

__global__ void __launch_bounds__(block_size)
    take_census(Store store, Position membranes, unsigned object_bits, StateCount* states) {
    // A thread's membranes often share a state, so it reports only when the state changes.
    StateCount own{};
    State state = 0;
    const auto report = [&] {
        if (own.membranes != 0) {
            atomicAdd(&states[state].membranes, own.membranes);
            atomicMax(&states[state].inverted_first, own.inverted_first);
            atomicAdd(&states[state].low, own.low);
            atomicAdd(&states[state].high, own.high);
        }
        own = {};
    };
    for (Position position = thread_in_grid(); position < membranes; position += grid_size()) {
        const Record record = store.records[position];
        if (record.state != state) {
            report();
            state = record.state;
        }
        ++own.membranes;
        own.inverted_first = max(own.inverted_first, ~Total{position});
        const RowEntries row{row_of(store, record, position), object_bits, store.is_wide};
        const unsigned entries =
            record.height > 0 ? store.tables.size_of(record.place) : row.in(record.cells);
        for (unsigned index = 0; index < entries; ++index) {
            const Count count =
                record.height > 0 ? store.tables.begin(record.place)[index].count : row.get(index).count;
            own.low += count & 0xFFFFFFFF;
            own.high += count >> 32U;
        }
    }
    report();
}

} // namespace warproom::psystem::device
