#include "gpu/workloads/psystem/engines/rule_table.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace warproom::psystem {
namespace {

constexpr std::size_t largest_table = std::size_t{1} << 26U;

/// A rule, in one of the states that it applies in.
struct Use {
    State state = 0;
    bool is_send_in = false;
    Object object = no_object;
    std::uint32_t number = 0;

    auto operator<=>(const Use&) const = default;
};

State make_state(std::size_t row, Charge charge) {
    return with_charge(static_cast<State>(row * charges), charge);
}

/// 0 if no membrane within the skin has the label.
std::size_t inner_row(const RuleTable& table, Label label) {
    const auto found = std::lower_bound(table.labels.begin() + 1, table.labels.end(), label);
    return found != table.labels.end() && *found == label ? found - table.labels.begin() : 0;
}

std::vector<Use> sorted_uses(const RuleTable& table, const System& system) {
    std::vector<Use> uses;
    for (std::uint32_t number = 0; number < system.rules.size(); ++number) {
        const Rule& rule = system.rules[number];
        const bool suits_skin = rule.kind == RuleKind::evolution || rule.kind == RuleKind::send_out;
        if (suits_skin && rule.label == table.labels.front()) {
            uses.push_back({make_state(0, rule.charge), false, rule.object, number});
        }
        if (const std::size_t row = inner_row(table, rule.label); row != 0) {
            uses.push_back(
                {make_state(row, rule.charge), rule.kind == RuleKind::send_in, rule.object, number});
        }
    }
    std::ranges::sort(uses);
    return uses;
}

Span add_products(RuleTable& table, const Multiset& objects) {
    const auto begin = static_cast<std::uint32_t>(table.products.size());
    table.products.insert(table.products.end(), objects.begin(), objects.end());
    return {begin, static_cast<std::uint32_t>(table.products.size())};
}

bool sets_charge(const Rule& rule) {
    return rule.kind == RuleKind::evolution && rule.new_charge != rule.charge;
}

std::uint32_t list(RuleTable& table, const System& system, std::uint32_t number) {
    const Rule& rule = system.rules[number];
    table.listed.push_back({{add_products(table, rule.products), add_products(table, rule.second_products)},
                            number,
                            rule.object,
                            rule.kind,
                            {rule.new_charge, rule.second_charge}});
    table.listed.back().sets_charge = sets_charge(rule);
    return static_cast<std::uint32_t>(table.listed.size() - 1);
}

/// `rivals` are the rules that want one object in one state.
Move make_move(RuleTable& table, const System& system, std::span<const Use> rivals, bool is_seeded) {
    const Rule& first = system.rules[rivals.front().number];
    if (rivals.size() == 1 && first.kind == RuleKind::evolution && !sets_charge(first)) {
        if (first.products.empty()) {
            return {Move::evolving | no_object};
        }
        if (first.products.size() == 1 && first.products.front().count == 1) {
            return {Move::evolving | first.products.front().object};
        }
    }
    const auto start = static_cast<std::uint32_t>(table.listed.size());
    std::vector<std::uint32_t> evolutions;
    bool shares = is_seeded;
    for (const Use& use : rivals) {
        const std::uint32_t index = list(table, system, use.number);
        if (table.listed[index].kind == RuleKind::evolution) {
            evolutions.push_back(index);
            shares = shares && !table.listed[index].sets_charge;
        }
    }
    table.listed.back().ends_list = true;
    for (std::size_t index = 0; shares && index + 1 < evolutions.size(); ++index) {
        table.listed[evolutions[index]].shares = table.shares_copies = true;
    }
    return {Move::special | (evolutions.empty() ? 0 : Move::evolving) | start};
}

} // namespace

RuleTable::RuleTable(const System& system, bool is_seeded)
    : objects(static_cast<std::uint32_t>(system.objects.size())), object_bits(std::bit_width(objects)) {
    for (const Membrane& membrane : system.membranes) {
        labels.push_back(membrane.label);
    }
    std::sort(labels.begin() + 1, labels.end());
    labels.erase(std::unique(labels.begin() + 1, labels.end()), labels.end());
    if (states() * objects > largest_table) {
        throw Failure(Cause::bad_input, "The model has " + with_commas(labels.size()) + " labels and " +
                                            with_commas(objects - 1) +
                                            " different objects, whose product may be " +
                                            with_commas(largest_table / charges) +
                                            " at most. Use fewer of either, or --engine plain.");
    }
    moves.resize(states() * objects);
    for (std::size_t index = 0; index < moves.size(); index += objects) {
        for (Object object = 0; object < objects; ++object) {
            moves[index + object].bits = object;
        }
    }
    send_ins_of.resize(states());

    const std::vector<Use> uses = sorted_uses(*this, system);
    for (auto use = uses.begin(); use != uses.end();) {
        if (use->is_send_in) {
            Span& span = send_ins_of[use->state];
            span.begin = span.end == 0 ? static_cast<std::uint32_t>(send_ins.size()) : span.begin;
            send_ins.push_back({use->object, use->number, list(*this, system, use->number)});
            span.end = static_cast<std::uint32_t>(send_ins.size());
            ++use;
            continue;
        }
        const auto end = std::find_if(use, uses.end(), [&](const Use& other) {
            return other.state != use->state || other.object != use->object || other.is_send_in;
        });
        moves[std::size_t{use->state} * objects + use->object] =
            make_move(*this, system, {use, end}, is_seeded);
        use = end;
    }
}

Rules RuleTable::view() const {
    return {moves.data(), listed.data(), products.data(), send_ins_of.data(), send_ins.data(), objects};
}

State RuleTable::state_of(const System& system, Position position) const {
    const Membrane& membrane = system.membranes[position];
    return make_state(position == 0 ? 0 : inner_row(*this, membrane.label), membrane.charge);
}

Multiset RuleTable::multiset(Span span) const {
    return {products.begin() + span.begin, products.begin() + span.end};
}

std::vector<Group> RuleTable::name_groups(const std::vector<Group>& of_states) const {
    std::vector<Group> named;
    for (std::size_t index = charges; index < of_states.size(); ++index) {
        const auto state = static_cast<State>(index);
        if (const Group& group = of_states[state]; group.membranes > 0) {
            named.push_back({label_of(state), charge_of(state), group.membranes, group.first});
        }
    }
    return named;
}

std::vector<std::uint16_t> heights_of(const System& system) {
    std::vector<std::uint16_t> heights(system.membranes.size());
    heights.front() = 1;
    for (std::size_t position = heights.size() - 1; position > 0; --position) {
        std::uint16_t& parents = heights[system.membranes[position].parent];
        parents = std::max(parents, static_cast<std::uint16_t>(heights[position] + 1));
    }
    return heights;
}

} // namespace warproom::psystem
