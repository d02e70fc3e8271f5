// One thread settles what depends on the order of membranes, at a few nanoseconds each. Then all threads
// write the next line, in which each membrane gathers its own objects, so no two write to the same place.

#include "gpu/workloads/psystem/engines/cpu_line.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

namespace warproom::psystem {
namespace {

/// Less than this is done sooner than a thread starts.
constexpr std::uint64_t words_worth_a_thread = 30'000;
constexpr std::uint64_t membranes_a_turn = 256;
constexpr std::size_t words_a_block = 1U << 16U;

unsigned usable_cores() {
    cpu_set_t cores;
    return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Throws std::bad_alloc when the budget is used up.
void spend(std::atomic<std::int64_t>& budget, std::size_t bytes) {
    if (budget.fetch_sub(static_cast<std::int64_t>(bytes)) < static_cast<std::int64_t>(bytes)) {
        throw std::bad_alloc();
    }
}

/// The rows that one thread writes for one line. Its blocks are used again two steps later.
class alignas(64) Arena {
public:
    void clear() {
        next_ = 0;
        free_ = {};
    }

    Row keep(Row row, std::atomic<std::int64_t>& budget) {
        while (row.size() > free_.size()) {
            if (next_ == blocks_.size()) {
                const std::size_t words = std::max(words_a_block, 8 * row.size());
                spend(budget, words * sizeof(std::uint32_t));
                blocks_.emplace_back(words);
            }
            free_ = blocks_[next_++];
        }
        const Row kept = free_.first(row.size());
        std::ranges::copy(row, kept.begin());
        free_ = free_.subspan(row.size());
        return kept;
    }

private:
    std::vector<std::vector<std::uint32_t>> blocks_;
    std::size_t next_ = 0;
    Row free_;
};

/// What a step does to a membrane's place in the line.
struct Fate {
    Position home = 0;           ///< itself, or if it dissolves the nearest ancestor that does not
    Position first = 0;          ///< of its copies in the next line
    std::uint32_t divisions = 0; ///< its own and its ancestors'
    /// The membranes that send out to it or dissolve into it, as a linked list that ends in 0.
    Position first_giver = 0;
    Position next_giver = 0;
};

class CpuEngine final : public Engine {
public:
    CpuEngine(const System& system, const Settings& settings)
        : table_(system, settings.seed.has_value()), rules_(table_.view()), format_(table_.object_bits),
          selection_(table_, settings), stress_(settings.stress),
          threads_(settings.threads != 0 ? settings.threads : usable_cores()),
          budget_(static_cast<std::int64_t>(host_memory(settings))), arenas_(threads_),
          spare_arenas_(threads_) {
        builders_.emplace_back(table_.objects, format_);
        const std::vector<std::uint16_t> heights = heights_of(system);
        ongoing().membranes = system.membranes.size();
        within_memory([&] {
            for (Position position = 0; position < heights.size(); ++position) {
                for (const auto& [object, count] : system.membranes[position].objects) {
                    builders_[0].add(object, count);
                }
                line_.push_back({arenas_[0].keep(builders_[0].finish(), budget_),
                                 system.membranes[position].parent, table_.state_of(system, position),
                                 heights[position]});
                selection_.bid_own(line_.back(), selection_.chance(0, position));
            }
        });
    }

    void advance(std::uint64_t steps) override {
        for (; steps > 0 && selection_.can_step(line_); --steps) {
            within_memory([&] { step(); });
        }
        ongoing().halted = !selection_.can_step(line_);
    }

    std::vector<Membrane> membranes(Position first, std::uint64_t count) override {
        std::vector<Membrane> found;
        for (Position position = first; position < line_.size() && found.size() < count; ++position) {
            const CpuMembrane& membrane = line_[position];
            Multiset objects;
            format_.for_each(membrane.row,
                             [&](const std::uint32_t*, Entry entry) { objects.push_back(entry); });
            std::ranges::sort(objects, {}, &Entry::object);
            found.push_back({membrane.parent, table_.label_of(membrane.state),
                             RuleTable::charge_of(membrane.state), std::move(objects)});
        }
        return found;
    }

    Census census() override {
        std::vector<Group> groups(table_.states());
        __uint128_t objects = 0;
        for (Position position = 0; position < line_.size(); ++position) {
            if (Group& group = groups[line_[position].state]; group.membranes++ == 0) {
                group.first = position;
            }
            format_.for_each(line_[position].row,
                             [&](const std::uint32_t*, Entry entry) { objects += entry.count; });
        }
        return {table_.name_groups(groups), static_cast<double>(objects)};
    }

private:
    template <class Work>
    void within_memory(const Work& work) {
        try {
            work();
        } catch (const std::bad_alloc&) {
            throw out_of_memory();
        }
    }

    template <class Element>
    void resize(std::vector<Element>& elements, std::uint64_t size) {
        if (size > elements.capacity()) {
            const std::uint64_t capacity = size + size / 8;
            spend(budget_, (capacity - elements.capacity()) * sizeof(Element));
            elements = std::vector<Element>();
            elements.reserve(capacity);
        }
        elements.resize(size);
    }

    const ListedRule& chosen(Position position) const { return rules_.listed[rule_of(line_[position].bid)]; }

    void step() {
        selection_.send_in(line_, progress().steps);
        const std::uint64_t words = settle_fates();
        const std::uint64_t useful = stress_ ? threads_ : words / words_worth_a_thread;
        write_next_line(static_cast<unsigned>(std::clamp<std::uint64_t>(useful, 1, threads_)));
        if (std::ranges::any_of(builders_, &RowBuilder::has_overflowed)) {
            throw count_overflow();
        }
        if (chosen(0).kind == RuleKind::send_out) {
            send_to_environment(table_.multiset(chosen(0).products[0]));
        }
        line_.swap(next_line_);
        arenas_.swap(spare_arenas_);
        ++ongoing().steps;
        ongoing().membranes = line_.size();
    }

    /// Sizes the next line, and returns about how many words will be written.
    std::uint64_t settle_fates() {
        resize(fates_, line_.size());
        fates_[0] = {};
        std::uint64_t total = 1;
        std::uint64_t words = 0;
        for (Position position = 1; position < line_.size(); ++position) {
            const RuleKind kind = chosen(position).kind;
            const Fate& parents = fates_[line_[position].parent];
            Fate& fate = fates_[position];
            fate = {kind == RuleKind::dissolution ? parents.home : position, static_cast<Position>(total),
                    parents.divisions + (kind == RuleKind::division ? 1 : 0)};
            if (kind == RuleKind::dissolution || kind == RuleKind::send_out) {
                fate.next_giver = std::exchange(fates_[parents.home].first_giver, position);
            }
            const std::uint64_t copies = fate.home == position ? 1ULL << std::min(fate.divisions, 32U) : 0;
            total += copies;
            if (total > most_membranes) {
                throw std::bad_alloc();
            }
            words += copies * (line_[position].row.size() + 4);
        }
        resize(next_line_, total);
        return words;
    }

    void write_next_line(unsigned threads) {
        while (builders_.size() < threads) {
            builders_.emplace_back(table_.objects, format_);
        }
        const std::uint64_t turn =
            std::clamp<std::uint64_t>(line_.size() / (8 * threads), 1, membranes_a_turn);
        std::atomic<std::uint64_t> taken = 0;
        std::atomic<bool> lacks_memory = false;
        const auto work = [&](unsigned thread) {
            spare_arenas_[thread].clear();
            try {
                for (std::uint64_t first = 0; (first = taken.fetch_add(turn)) < line_.size();) {
                    for (auto each = static_cast<Position>(first);
                         each < std::min(first + turn, line_.size()); ++each) {
                        write_copies(each, builders_[thread], spare_arenas_[thread]);
                    }
                }
            } catch (const std::bad_alloc&) {
                lacks_memory = true;
            }
        };
        {
            std::vector<std::jthread> others;
            for (unsigned thread = 1; thread < threads; ++thread) {
                others.emplace_back(work, thread);
            }
            work(0);
        }
        if (lacks_memory) {
            throw std::bad_alloc();
        }
    }

    /// The highest bit of a copy's number is its own division, and the lower ones are its ancestors'.
    void write_copies(Position position, RowBuilder& builder, Arena& arena) {
        const Fate& fate = fates_[position];
        if (fate.home != position) {
            return;
        }
        const CpuMembrane& old = line_[position];
        const ListedRule& rule = chosen(position);
        const Fate& parents = fates_[fates_[old.parent].home];
        const bool is_idle = old.bid == no_bid && !old.evolves && old.height == 0;
        for (std::uint32_t copy = 0; copy < 1U << fate.divisions; ++copy) {
            const std::uint32_t side = copy >> parents.divisions;
            CpuMembrane& made = next_line_[fate.first + copy];
            made = {arena.keep(is_idle ? old.row : gather(position, side, builder), budget_),
                    parents.first + (copy & ((1U << parents.divisions) - 1)),
                    old.bid == no_bid ? old.state : with_charge(old.state, rule.new_charges[side]),
                    old.height};
            if (!is_idle) {
                selection_.bid_own(made, selection_.chance(progress().steps + 1, fate.first + copy));
            }
        }
    }

    Row gather(Position position, std::uint32_t side, RowBuilder& builder) const {
        add_evolved(position, builder);
        if (const ListedRule& rule = chosen(position);
            rule.kind == RuleKind::send_in || rule.kind == RuleKind::division) {
            rules_.produce(rule.products[side], 1, builder);
        }
        for (Position giver = fates_[position].first_giver; giver != 0; giver = fates_[giver].next_giver) {
            rules_.produce(chosen(giver).products[0], 1, builder);
            if (chosen(giver).kind == RuleKind::dissolution) {
                add_evolved(giver, builder);
            }
        }
        return builder.finish();
    }

    void add_evolved(Position position, RowBuilder& builder) const {
        const Move* moves = rules_.moves_of(line_[position].state);
        const Object consumed = rules_.consumed_by(rule_of(line_[position].bid));
        const Chance chance = selection_.chance(progress().steps, position);
        format_.for_each(line_[position].row, [&](const std::uint32_t*, Entry entry) {
            const Move move = moves[entry.object];
            if (move.is_special()) [[unlikely]] {
                entry.count -= entry.object == consumed ? 1 : 0;
                rules_.evolve(entry, move, chance, builder);
            } else if (move.target() != no_object && entry.count > 0) {
                builder.add(move.target(), entry.count);
            }
        });
    }

    const RuleTable table_;
    const Rules rules_;
    const RowFormat format_;
    CpuSelection selection_;
    const bool stress_;
    const unsigned threads_;
    std::atomic<std::int64_t> budget_; ///< bytes left
    std::vector<Arena> arenas_;
    std::vector<Arena> spare_arenas_;
    std::vector<RowBuilder> builders_;
    CpuLine line_;
    CpuLine next_line_;
    std::vector<Fate> fates_;
};

} // namespace

std::unique_ptr<Engine> make_cpu_engine(const System& system, const Settings& settings) {
    return std::make_unique<CpuEngine>(system, settings);
}

} // namespace warproom::psystem
