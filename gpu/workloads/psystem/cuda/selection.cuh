#pragma once

// The first half of a step: each membrane chooses the one rule that is not an evolution.

#include "gpu/workloads/psystem/cuda/multisets.cuh"

namespace warproom::psystem::device {

/// What a membrane's own objects can do.
struct Prospect {
    Bid bid = no_bid;
    Move any{0};     ///< all their moves, ored
    Total added = 0; ///< entries that evolution may add

    __device__ void consider(const Rules& rules, Move move, const Chance& chance) {
        any.bits |= move.bits;
        if (!move.is_special()) {
            return;
        }
        bid = lower(bid, rules.bid(move, chance));
        for (const ListedRule* rule = rules.listed + move.target(); move.evolves(); ++rule) {
            if (rule->kind == RuleKind::evolution) {
                added += rule->products[0].end - rule->products[0].begin;
                if (!rule->shares) {
                    break;
                }
            }
        }
    }

    __device__ void consider(const Rules& rules, State state, const Slot& slot, const Chance& chance) {
        if (slot.count > slot.taken) {
            consider(rules, rules.moves_of(state)[slot.object], chance);
        }
    }
};

__device__ __forceinline__ Prospect look_inside(const Step& step, const Record& record, Position position) {
    const Chance chance = step.chance(position);
    Prospect prospect;
    if (record.height > 0) {
        const Slot* slots = step.from.tables.begin(record.place);
        for (unsigned index = 0; index < step.from.tables.size; ++index) {
            prospect.consider(step.rules, record.state, slots[index], chance);
        }
    } else {
        read_row(
            {row_of(step.from, record, position), step.object_bits, step.from.is_wide}, record.cells,
            step.rules.moves_of(record.state),
            [&](Move move, std::uint32_t) { prospect.any.bits |= move.bits; },
            [&](Entry, Move move) { prospect.consider(step.rules, move, chance); });
    }
    return prospect;
}

/// The best send-in whose object the parent has. With `heeds_taken`, copies that siblings took do not count.
template <bool heeds_taken>
__device__ __forceinline__ Bid best_send_in(const Step& step, State state, std::uint32_t parents_table,
                                            const Chance& chance) {
    const Span span = step.rules.send_ins_of[state];
    Bid best = no_bid;
#pragma unroll 4
    for (std::uint32_t index = span.begin; index < span.end; ++index) {
        const SendIn rule = step.rules.send_ins[index];
        const Slot* slot = find_slot(step.from.tables, parents_table, rule.object);
        if (slot != nullptr && slot->count > (heeds_taken ? slot->taken : 0)) {
            best = lower(best, make_bid(chance.rank(rule.number), rule.listed));
        }
    }
    return best;
}

/// The parent's slot from which `rule` takes; null unless it is a send-in.
__device__ inline Slot* claimed_slot(const Step& step, std::uint32_t rule, std::uint32_t parents_table) {
    const ListedRule& listed = step.rules.listed[rule];
    return listed.kind == RuleKind::send_in ? find_slot(step.from.tables, parents_table, listed.object)
                                            : nullptr;
}

__device__ inline void note_kind(const Step& step, std::uint32_t rule) {
    const RuleKind kind = step.rules.listed[rule].kind;
    if (kind == RuleKind::division || kind == RuleKind::dissolution) {
        step.tally->reshapes = 1;
    }
}

/// For the membranes whose parents have one height. Each claims what it likes best, as if it had no
/// siblings. That is the outcome unless they claim more copies than there are.
__global__ void __launch_bounds__(block_size) choose(const Step step, unsigned height) {
    const Position membranes = step.membranes();
    for (Position position = thread_in_grid(); position < membranes; position += grid_size()) {
        const Record record = step.from.records[position];
        const Record parent = step.from.records[record.parent];
        if (position == 0 || parent.height != height) {
            continue;
        }
        const Bid send_in = best_send_in<false>(step, record.state, parent.place, step.chance(position));
        const Prospect prospect = look_inside(step, record, position);
        const std::uint32_t rule = rule_of(lower(prospect.bid, send_in));
        const Total entries = (step.from.is_wide ? 1 : words_a_cell) * record.cells + prospect.added;
        step.from.plans[position] = {rule, static_cast<std::uint32_t>(min(entries, Total{1} << 31U))};
        if (rule != no_rule || prospect.any.evolves()) {
            step.tally->applies_a_rule = 1;
        }
        note_kind(step, rule);
        if (send_in < prospect.bid) {
            Slot* slot = claimed_slot(step, rule, parent.place);
            const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<Total>(slot));
            const auto claims = static_cast<std::uint32_t>(__popc(peers));
            if (lane() + 1 == static_cast<unsigned>(__ffs(static_cast<int>(peers))) &&
                atomicAdd(&slot->taken, claims) + claims > slot->count) {
                step.report(object_is_scarce);
            }
        }
    }
}

/// Lets a block of claimants choose as if one after another. All choose at once; the choices stand up to the
/// first sibling that finds its object gone, and those from there on choose again.
__device__ inline void settle_in_order(const Step& step, Position position, bool is_waiting) {
    __shared__ Slot* claims[block_size];
    __shared__ Position refused_by[block_size]; ///< the parent, plus 1
    const Record record = is_waiting ? step.from.records[position] : Record{};
    const std::uint32_t table = step.from.records[record.parent].place;
    const Bid own = is_waiting ? look_inside(step, record, position).bid : no_bid;
    while (__syncthreads_or(is_waiting)) {
        const std::uint32_t rule =
            is_waiting
                ? rule_of(lower(own, best_send_in<true>(step, record.state, table, step.chance(position))))
                : no_rule;
        Slot* slot = claims[threadIdx.x] = claimed_slot(step, rule, table);
        __syncthreads();
        unsigned ahead = 0;
        for (unsigned other = 0; slot != nullptr && other < threadIdx.x; ++other) {
            ahead += claims[other] == slot ? 1 : 0;
        }
        const bool is_refused = slot != nullptr && slot->count - slot->taken <= ahead;
        refused_by[threadIdx.x] = is_refused ? record.parent + 1 : 0;
        bool stands = is_waiting;
        if (__syncthreads_or(is_refused)) {
            for (unsigned other = 0; other <= threadIdx.x; ++other) {
                stands = stands && refused_by[other] != record.parent + 1;
            }
        }
        if (stands) {
            is_waiting = false;
            step.from.plans[position].rule = rule;
            note_kind(step, rule);
            if (slot != nullptr) {
                atomicAdd(&slot->taken, 1);
            }
        }
    }
}

/// Follows `choose`, as one block, once a system has shown that its objects can be scarce. The earlier
/// sibling in the line gets the object.
__global__ void __launch_bounds__(block_size) settle_claims(const Step step, unsigned height) {
    const Position membranes = step.membranes();
    if (__syncthreads_and((step.tally->troubles & object_is_scarce) == 0)) {
        return;
    }
    const auto claim_of = [&](Position position) -> Slot* {
        if (position == 0 || position >= membranes) {
            return nullptr;
        }
        const Record parent = step.from.records[step.from.records[position].parent];
        return parent.height == height ? claimed_slot(step, step.from.plans[position].rule, parent.place)
                                       : nullptr;
    };
    for (Position position = threadIdx.x; position < membranes; position += block_size) {
        if (Slot* slot = claim_of(position)) {
            slot->taken = 0;
        }
    }
    for (Position first = 0; first < membranes; first += block_size) {
        const bool has_claimed = claim_of(first + threadIdx.x) != nullptr;
        if (__syncthreads_or(has_claimed)) {
            settle_in_order(step, first + threadIdx.x, has_claimed);
        }
    }
    if (threadIdx.x == 0) {
        step.tally->troubles &= ~object_is_scarce;
    }
}

/// The skin's table is large, so the whole grid looks through it.
__device__ inline void choose_for_skin(const Step& step) {
    Prospect prospect;
    for (unsigned index = thread_in_grid(); index < step.from.tables.skin_size; index += grid_size()) {
        prospect.consider(step.rules, step.from.records[0].state, step.from.tables.slots[index],
                          step.chance(0));
    }
    if (prospect.bid != no_bid) {
        atomicMax(&step.tally->inverted_skin_bid, ~prospect.bid);
    }
    if (prospect.bid != no_bid || prospect.any.evolves()) {
        step.tally->applies_a_rule = 1;
    }
}

/// Ends a selection that is made only to see whether the system has halted.
__global__ void __launch_bounds__(block_size) look_at_skin(const Step step) {
    choose_for_skin(step);
}

/// Before a batch. Its first Tally stands for the step before: `last`, or if there is none the step that led
/// to a configuration of the size `used`.
__global__ void reset_tallies(Tally* tallies, const Tally* last, Room used) {
    tallies[threadIdx.x] = threadIdx.x > 0 ? Tally{} : last != nullptr ? *last : Tally{used, 0, 1, 0, 0};
}

/// Before a step is selected a second time.
__global__ void __launch_bounds__(block_size) withdraw_claims(Slot* slots, Total size) {
    for (Total index = thread_in_grid(); index < size; index += grid_size()) {
        slots[index].taken = 0;
    }
}

} // namespace warproom::psystem::device
