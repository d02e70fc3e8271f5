#pragma once

// The second half of a step. `count_copies` and `scatter` have a thread for each old membrane, and work out
// the new line and what moves between membranes. `gather` has a thread for each new one, and writes it.

#include "gpu/workloads/psystem/cuda/selection.cuh"

namespace warproom::psystem::device {

__device__ inline bool does(const Step& step, Position position, RuleKind kind) {
    return position != 0 && step.chosen(position).kind == kind;
}

/// The membrane itself, or if it dissolves the nearest ancestor that does not.
__device__ inline Position home_of(const Step& step, Position position) {
    while (does(step, position, RuleKind::dissolution)) {
        position = step.from.records[position].parent;
    }
    return position;
}

/// Its own and its ancestors'.
__device__ inline unsigned divisions_of(const Step& step, Position position) {
    unsigned divisions = 0;
    for (; position != 0; position = step.from.records[position].parent) {
        divisions += does(step, position, RuleKind::division) ? 1 : 0;
    }
    return divisions;
}

__device__ inline Total copies_of(const Step& step, Position position) {
    return does(step, position, RuleKind::dissolution) ? 0
                                                       : Total{1} << min(divisions_of(step, position), 32U);
}

/// The stretch of the old line that is this block's.
__device__ inline Span own_stretch(Position membranes) {
    const Total length = (Total{membranes} + grid_size() - 1) / grid_size() * block_size;
    return {static_cast<Position>(min(blockIdx.x * length, Total{membranes})),
            static_cast<Position>(min((blockIdx.x + 1) * length, Total{membranes}))};
}

/// The skin is never copied, so its inbox is its next table.
__device__ inline TableWriter inbox_of(const Step& step, Position position) {
    const std::uint32_t table = step.from.records[position].place;
    return {step, table == 0 ? step.to.tables.slots : step.inboxes.begin(table),
            step.to.tables.size_of(table)};
}

/// Also ends the selection, and empties the inboxes.
__global__ void __launch_bounds__(block_size) count_copies(const Step step) {
    const Position membranes = step.membranes();
    if (membranes == 0) {
        return;
    }
    choose_for_skin(step);
    for (unsigned index = thread_in_grid(); index < step.to.tables.skin_size; index += grid_size()) {
        step.to.tables.slots[index] = {};
    }
    const Total inbox_slots = step.tally[-1].next.tables * step.inboxes.size;
    for (Total index = thread_in_grid(); index < inbox_slots; index += grid_size()) {
        step.inboxes.slots[index] = {};
    }

    const Span stretch = own_stretch(membranes);
    if (step.tally->reshapes == 0) {
        if (thread_in_grid() == 0) {
            step.tally->next.membranes = membranes;
        }
    } else if (stretch.begin < stretch.end) {
        Total copies = 0;
        for (Position position = stretch.begin + threadIdx.x; position < stretch.end;
             position += block_size) {
            copies += copies_of(step, position);
        }
        sum_before(copies, copies);
        if (threadIdx.x == 0) {
            step.block_totals[blockIdx.x] = copies;
            atomicAdd(&step.tally->next.membranes, copies);
        }
    }
}

/// Whether the selection is sound and has left something to do, for which there is room so far.
__device__ inline bool can_apply(const Step& step) {
    const Tally& tally = *step.tally;
    return tally.applies_a_rule != 0 && (tally.troubles & object_is_scarce) == 0 &&
           tally.next.membranes <= step.to.room.membranes;
}

/// Evolves a membrane's entries into a sink, less the copy that its chosen rule takes.
struct Evolver {
    const Rules& rules;
    Chance chance;
    Object consumed;

    template <class Sink>
    __device__ __forceinline__ void operator()(Entry entry, Move move, Sink& sink) {
        if (entry.object == consumed && entry.count > 0) {
            --entry.count;
            consumed = no_object;
        }
        rules.evolve(entry, move, chance, sink);
    }
};

__device__ inline void evolve_skin(const Step& step) {
    Evolver evolve{step.rules, step.chance(0), step.rules.consumed_by(step.skins_rule())};
    const TableWriter inbox = inbox_of(step, 0);
    const Move* moves = step.rules.moves_of(step.from.records[0].state);
    for (unsigned index = thread_in_grid(); index < step.from.tables.skin_size; index += grid_size()) {
        if (const Slot slot = step.from.tables.slots[index]; slot.count > slot.taken) {
            evolve({slot.object, slot.count - slot.taken}, moves[slot.object], inbox);
        }
    }
}

/// All that goes into a table: what is sent out, and the objects of membranes that have children or dissolve.
__device__ inline void fill_inboxes(const Step& step, Position position) {
    const Record record = step.from.records[position];
    const ListedRule& rule = step.chosen(position);
    const bool dissolves = rule.kind == RuleKind::dissolution;
    if (dissolves || rule.kind == RuleKind::send_out) {
        const TableWriter outside = inbox_of(step, home_of(step, record.parent));
        step.rules.produce(rule.products[0], 1, outside);
    }
    if (!dissolves && record.height == 0) {
        return;
    }
    const TableWriter inbox = inbox_of(step, home_of(step, position));
    if (rule.kind == RuleKind::send_in) {
        step.rules.produce(rule.products[0], 1, inbox);
    }
    Evolver evolve{step.rules, step.chance(position), step.rules.consumed_by(step.from.plans[position].rule)};
    const RowEntries row{row_of(step.from, record, position), step.object_bits, step.from.is_wide};
    for (unsigned index = 0; index < (record.height > 0 ? step.from.tables.size : row.in(record.cells));
         ++index) {
        const Slot slot = record.height > 0 ? step.from.tables.begin(record.place)[index] : Slot{};
        const Entry entry = record.height > 0 ? Entry{slot.object, slot.count - slot.taken} : row.get(index);
        evolve(entry, step.rules.moves_of(record.state)[entry.object], inbox);
    }
}

/// A membrane's copies stand where it stood, so their places are a running sum.
__device__ inline void place_copies(const Step& step, Span stretch) {
    Total start = 0;
    for (unsigned block = threadIdx.x; block < blockIdx.x; block += block_size) {
        start += step.block_totals[block];
    }
    sum_before(start, start);
    for (Position position = stretch.begin + threadIdx.x; position - threadIdx.x < stretch.end;
         position += block_size) {
        const Total copies = position < stretch.end ? copies_of(step, position) : 0;
        Total placed = 0;
        const auto first = static_cast<Position>(start + sum_before(copies, placed));
        start += placed;
        for (Position copy = 0; copy < copies; ++copy) {
            step.from.firsts[position] = first;
            step.to.origins[first + copy] = position;
        }
    }
}

__global__ void __launch_bounds__(block_size) scatter(const Step step) {
    if (!can_apply(step)) {
        if (thread_in_grid() == 0 && step.tally->next.membranes > step.to.room.membranes) {
            step.report(lacks_room);
        }
        return;
    }
    evolve_skin(step);
    const Span stretch = own_stretch(step.membranes());
    for (Position position = stretch.begin + threadIdx.x; position < stretch.end; position += block_size) {
        if (position != 0) {
            fill_inboxes(step, position);
        }
    }
    if (step.tally->reshapes != 0 && stretch.begin < stretch.end) {
        place_copies(step, stretch);
    }
}

/// A new membrane, before it has its objects.
struct Birth {
    Position origin = 0;
    Record old{};
    Record made{};
    Plan plan{};
    Span products; ///< of its chosen rule, that are yet to be added
};

__device__ __forceinline__ Birth trace_birth(const Step& step, Position position) {
    const bool reshapes = step.tally->reshapes != 0;
    Birth birth{reshapes ? step.to.origins[position] : position};
    birth.made = birth.old = step.from.records[birth.origin];
    birth.plan = position == 0 ? Plan{step.skins_rule(), 0} : step.from.plans[birth.origin];
    unsigned side = 0;
    if (reshapes) {
        // The highest bit of a copy's number is its own division, and the lower ones are its ancestors'.
        const Position parent = home_of(step, birth.old.parent);
        const unsigned divisions = divisions_of(step, parent);
        const Position copy = position - step.from.firsts[birth.origin];
        side = copy >> divisions;
        birth.made.parent = step.from.firsts[parent] + (copy & ((1U << divisions) - 1));
    }
    if (birth.plan.rule != no_rule) {
        const ListedRule& rule = step.rules.listed[birth.plan.rule];
        birth.made.state = with_charge(birth.old.state, rule.new_charges[side]);
        if (rule.kind == RuleKind::division || (rule.kind == RuleKind::send_in && birth.old.height == 0)) {
            birth.products = rule.products[side];
        }
    }
    return birth;
}

__device__ inline void write_table(const Step& step, Birth& birth) {
    const Total table = atomicAdd(&step.tally->next.tables, 1) + 1;
    if (table > step.to.room.tables) {
        step.report(lacks_room);
        return;
    }
    birth.made.place = static_cast<std::uint32_t>(table);
    const TableWriter writer{step, step.to.tables.begin(birth.made.place), step.to.tables.size};
    for (unsigned index = 0; index < writer.size; ++index) {
        writer.slots[index] = step.inboxes.begin(birth.old.place)[index];
    }
    step.rules.produce(birth.products, 1, writer);
}

__device__ inline unsigned bit_width(unsigned value) {
    return 32 - __clz(static_cast<int>(value));
}

template <bool is_wide>
__device__ __forceinline__ void write_row(const Step& step, Birth& birth, Position position) {
    Cell* row = row_of(step.to, birth.made, position);
    RowWriter<is_wide> writer(row, step.object_bits);
    Evolver evolve{step.rules, step.chance(birth.origin), step.rules.consumed_by(birth.plan.rule)};
    read_row(
        {row_of(step.from, birth.old, birth.origin), step.object_bits, is_wide && step.from.is_wide},
        birth.old.cells, step.rules.moves_of(birth.old.state),
        [&](Move move, std::uint32_t count) { writer.add_small(move.target(), count); },
        [&](Entry entry, Move move) { evolve(entry, move, writer); });
    step.rules.produce(birth.products, 1, writer);
    unsigned cells = writer.finish(step);

    // Sorting is slow, so a row is left untidy until it has more than doubled.
    const bool tidies = is_wide || step.always_tidies || bit_width(cells) > birth.old.tidy_order + 1U;
    if (tidies) {
        cells = tidy_row({row, step.object_bits, is_wide}, cells, &step.tally->troubles);
    }
    birth.made.cells = cells;
    birth.made.tidy_order = tidies ? bit_width(cells) : min(bit_width(cells), birth.old.tidy_order + 0U);
}

template <bool is_wide>
__global__ void __launch_bounds__(block_size) gather(const Step step) {
    const auto membranes = static_cast<Position>(can_apply(step) ? step.tally->next.membranes : 0);
    for (Position position = thread_in_grid(); position - lane() < membranes; position += grid_size()) {
        const bool exists = position < membranes;
        Birth birth = exists ? trace_birth(step, position) : Birth{};
        const bool has_row = exists && birth.old.height == 0;

        // The warp takes as many stripes as its longest row may need.
        const unsigned entries = has_row ? birth.plan.entries + birth.products.end - birth.products.begin : 0;
        unsigned stripes = is_wide ? entries : (entries + words_a_cell - 1) / words_a_cell;
        for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
            stripes = max(stripes, __shfl_xor_sync(whole_warp, stripes, distance));
        }
        const Total asked = stripes > longest_row ? most_stripes + 1 : stripes;
        const Total first =
            __shfl_sync(whole_warp, lane() == 0 ? atomicAdd(&step.tally->next.stripes, asked) : 0, 0);

        if (has_row && first + asked > step.to.room.stripes) {
            step.report(lacks_room);
        } else if (has_row) {
            birth.made.place = static_cast<std::uint32_t>(first);
            write_row<is_wide>(step, birth, position);
        } else if (exists && position != 0) {
            write_table(step, birth);
        }
        if (exists) {
            step.to.records[position] = birth.made;
        }
    }
}

} // namespace warproom::psystem::device
