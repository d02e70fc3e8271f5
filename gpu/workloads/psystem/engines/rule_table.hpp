#pragma once

// The rules in the form that the CPU and CUDA engines use: one look-up says what becomes of an object.

#include "gpu/workloads/psystem/engines/chance.hpp"
#include "gpu/workloads/psystem/engines/engine.hpp"

namespace warproom::psystem {

/// A label and a charge in one number. States 0 to 2 are the skin's own, since fewer rules apply to it.
using State = std::uint16_t;
inline constexpr unsigned charges = 3;

WARPROOM_ANYWHERE State with_charge(State state, Charge charge) {
    return static_cast<State>(state / charges * charges + static_cast<unsigned>(charge));
}

/// What an object does in a state. Mostly it stays, vanishes or turns into one other, and `target` is what it
/// becomes. Otherwise it is special, and `target` is where the list of its rules begins.
struct Move {
    static constexpr std::uint32_t special = 1U << 31U;
    static constexpr std::uint32_t evolving = 1U << 30U;

    std::uint32_t bits;

    WARPROOM_ANYWHERE bool is_special() const { return (bits & special) != 0; }
    WARPROOM_ANYWHERE bool evolves() const { return (bits & evolving) != 0; }
    WARPROOM_ANYWHERE std::uint32_t target() const { return bits & (evolving - 1); }
};

struct Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
};

struct alignas(16) ListedRule {
    Span products[2]; ///< the second is for a division's second copy
    std::uint32_t number = 0;
    Object object = no_object;
    RuleKind kind = RuleKind::evolution;
    Charge new_charges[2]{};
    bool ends_list = false;
    bool sets_charge = false; ///< an evolution with another charge on its right
    bool shares = false;      ///< an evolution that leaves some copies to later ones
};

struct SendIn {
    Object object = no_object;
    std::uint32_t number = 0;
    std::uint32_t listed = 0;
};

/// A membrane's bid for the one rule that decides its fate and charge. The lowest wins, so it can be taken
/// with atomicMin: the rule's rank is above, and its place in the list below.
using Bid = unsigned long long;
inline constexpr Bid no_bid = ~Bid{0};
inline constexpr unsigned listed_bits = 23;
/// The list's first entry stands for no rule.
inline constexpr std::uint32_t no_rule = 0;

WARPROOM_ANYWHERE Bid make_bid(std::uint64_t rank, std::uint32_t listed) {
    return rank << listed_bits | listed;
}

WARPROOM_ANYWHERE std::uint32_t rule_of(Bid bid) {
    return bid == no_bid ? no_rule : static_cast<std::uint32_t>(bid & ((1U << listed_bits) - 1));
}

WARPROOM_ANYWHERE Bid lower(Bid left, Bid right) {
    return left < right ? left : right;
}

/// A RuleTable's arrays, wherever they are.
struct Rules {
    const Move* moves = nullptr;
    const ListedRule* listed = nullptr;
    const Entry* products = nullptr;
    const Span* send_ins_of = nullptr;
    const SendIn* send_ins = nullptr;
    std::uint32_t objects = 0;

    WARPROOM_ANYWHERE const Move* moves_of(State state) const { return moves + std::size_t{state} * objects; }

    /// The bid of an object that a membrane holds. There is none if evolution has its turn first and takes
    /// every copy, unless it sets the charge: that counts when no other rule does.
    WARPROOM_ANYWHERE Bid bid(Move move, const Chance& chance) const {
        Bid best = no_bid;
        Bid charge_setter = no_bid;
        bool has_evolution = false;
        for (std::uint32_t index = move.target();; ++index) {
            const ListedRule& rule = listed[index];
            best = lower(best, make_bid(chance.rank(rule.number), index));
            if (rule.sets_charge && !has_evolution) {
                charge_setter = make_bid(std::uint64_t{1} << Chance::rank_bits | rule.number, index);
            }
            has_evolution = has_evolution || rule.kind == RuleKind::evolution;
            if (rule.ends_list) {
                return listed[rule_of(best)].kind == RuleKind::evolution ? charge_setter : best;
            }
        }
    }

    /// The object of which a chosen rule takes one copy from its own membrane.
    WARPROOM_ANYWHERE Object consumed_by(std::uint32_t chosen) const {
        const ListedRule& rule = listed[chosen];
        return rule.kind == RuleKind::evolution || rule.kind == RuleKind::send_in ? no_object : rule.object;
    }

    /// Calls `sink.add(object, count)` for each, or `sink.overflow()`.
    template <class Sink>
    WARPROOM_ANYWHERE void produce(Span span, Count times, Sink& sink) const {
        for (std::uint32_t index = span.begin; index < span.end; ++index) {
            const Entry product = products[index];
            if ((product.count | times) >> 32U != 0 && times > ~Count{0} / product.count) {
                sink.overflow();
            } else {
                sink.add(product.object, product.count * times);
            }
        }
    }

    /// Gives `sink` what `entry` is after the step.
    template <class Sink>
    WARPROOM_ANYWHERE void evolve(Entry entry, Move move, const Chance& chance, Sink& sink) const {
        const Object result = move.is_special() ? entry.object : move.target();
        for (std::uint32_t index = move.target(); move.is_special() && move.evolves() && entry.count > 0;) {
            const ListedRule& rule = listed[index++];
            if (rule.kind == RuleKind::evolution) {
                const Count times = rule.shares ? chance.share(rule.number, entry.count) : entry.count;
                if (times > 0) {
                    produce(rule.products[0], times, sink);
                }
                entry.count -= times;
            }
        }
        if (entry.count > 0 && result != no_object) {
            sink.add(result, entry.count);
        }
    }
};

struct RuleTable {
    /// Throws Failure (bad_input) if the system has too many labels and objects for a table.
    RuleTable(const System& system, bool is_seeded);

    Rules view() const;
    State state_of(const System& system, Position position) const;
    Label label_of(State state) const { return labels[state / charges]; }
    static Charge charge_of(State state) { return static_cast<Charge>(state % charges); }
    std::size_t states() const { return labels.size() * charges; }
    Multiset multiset(Span span) const;
    /// From a Group for each state, with only `membranes` and `first` filled in.
    std::vector<Group> name_groups(const std::vector<Group>& of_states) const;

    std::uint32_t objects = 0;
    unsigned object_bits = 0;
    bool shares_copies = false;
    std::vector<Label> labels; ///< the skin's, then in order those of the membranes within
    std::vector<Move> moves;
    std::vector<ListedRule> listed{1};
    std::vector<Entry> products;
    std::vector<Span> send_ins_of;
    std::vector<SendIn> send_ins; ///< a state's are in order of object
};

/// For each membrane: 0 if it is elementary, else more than any child's. The skin's is at least 1. Membranes
/// keep their heights through division and dissolution, so these always give an order from the inside out.
std::vector<std::uint16_t> heights_of(const System& system);

} // namespace warproom::psystem
