// The definition of a step, with no thought for speed. The other engines are tested against it.

#include "gpu/workloads/psystem/engines/chance.hpp"
#include "gpu/workloads/psystem/engines/engine.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <ranges>
#include <utility>

namespace warproom::psystem {
namespace {

using Counts = std::map<Object, Count>;

/// What a Cell, or an entry of its Counts, takes from the heap.
constexpr std::uint64_t bytes_of_cell = 256;
constexpr std::uint64_t bytes_of_entry = 64;

struct Cell {
    Cell* parent = nullptr;
    Label label = 0;
    Charge charge = Charge::neutral;
    Counts objects;
    Position position = 0;
    bool began_with_children = false;

    /// What has been selected: the one rule that is not an evolution, and how often each evolution applies.
    const Rule* rule = nullptr;
    std::map<std::uint32_t, Count> evolutions;
};

class PlainEngine final : public Engine {
public:
    PlainEngine(const System& system, const Settings& settings)
        : system_(system), seed_(settings.seed), memory_(host_memory(settings)) {
        std::vector<Cell*> placed;
        for (const Membrane& membrane : system.membranes) {
            Cell* parent = placed.empty() ? nullptr : placed[membrane.parent];
            placed.push_back(&line_.emplace_back(parent, membrane.label, membrane.charge));
            add(placed.back()->objects, membrane.objects);
            if (parent != nullptr) {
                parent->began_with_children = true;
            }
        }
        for (std::uint32_t number = 0; number < system.rules.size(); ++number) {
            rules_of_[{system.rules[number].label, system.rules[number].charge}].push_back(number);
        }
        count_membranes();
    }

    void advance(std::uint64_t steps) override {
        for (; steps > 0 && can_step(); --steps) {
            select();
            apply();
            ++ongoing().steps;
            count_membranes();
        }
        ongoing().halted = !can_step();
    }

    std::vector<Membrane> membranes(Position first, std::uint64_t count) override {
        std::vector<Membrane> found;
        for (const Cell& cell : line_) {
            if (cell.position >= first && found.size() < count) {
                found.push_back(
                    {cell.parent != nullptr ? cell.parent->position : 0, cell.label, cell.charge});
                for (const auto& [object, copies] : cell.objects) {
                    found.back().objects.push_back({object, copies});
                }
            }
        }
        return found;
    }

    Census census() override {
        std::map<std::pair<Label, Charge>, Group> groups;
        __uint128_t objects = 0;
        for (const Cell& cell : line_) {
            if (cell.parent != nullptr) {
                const Group first{cell.label, cell.charge, 0, cell.position};
                ++groups.try_emplace({cell.label, cell.charge}, first).first->second.membranes;
            }
            for (const auto& [object, copies] : cell.objects) {
                objects += copies;
            }
        }
        Census census{.objects = static_cast<double>(objects)};
        for (const auto& [key, group] : groups) {
            census.groups.push_back(group);
        }
        return census;
    }

private:
    /// Where a rule finds its object; null if it cannot be applied. Of the rules that touch its membrane, the
    /// skin has only send-out.
    static Counts* source_of(const Rule& rule, Cell& cell) {
        if (cell.parent == nullptr && rule.kind != RuleKind::evolution && rule.kind != RuleKind::send_out) {
            return nullptr;
        }
        Counts& source = rule.kind == RuleKind::send_in ? cell.parent->objects : cell.objects;
        return source.contains(rule.object) ? &source : nullptr;
    }

    std::vector<std::uint32_t>& rules_of(const Cell& cell) { return rules_of_[{cell.label, cell.charge}]; }

    bool can_step() {
        return std::ranges::any_of(line_, [&](Cell& cell) {
            return std::ranges::any_of(rules_of(cell), [&](std::uint32_t number) {
                return source_of(system_.rules[number], cell) != nullptr;
            });
        });
    }

    /// Children choose before their parent, and siblings in the order of the line.
    void select() {
        std::vector<std::vector<Cell*>> children(line_.size());
        for (Cell& cell : line_) {
            if (cell.parent != nullptr) {
                children[cell.parent->position].push_back(&cell);
            }
        }
        const auto visit = [&](const auto& again, Cell& cell) -> void {
            for (Cell* child : children[cell.position]) {
                again(again, *child);
            }
            select_in(cell);
        };
        visit(visit, line_.front());
    }

    /// Each rule in turn takes what it can. What it takes is gone, and its products do not exist yet.
    void select_in(Cell& cell) {
        const Chance chance{seed_.has_value(), seed_.value_or(0), progress().steps, cell.position};
        std::vector<std::uint32_t> turns = rules_of(cell);
        if (seed_) {
            std::ranges::sort(turns, {}, [&](std::uint32_t number) { return chance.rank(number); });
        }
        for (const std::uint32_t number : turns) {
            const Rule& rule = system_.rules[number];
            Counts* source = source_of(rule, cell);
            if (source != nullptr && rule.kind == RuleKind::evolution) {
                select_evolutions(cell, rule.object, chance);
            } else if (source != nullptr && cell.rule == nullptr) {
                cell.rule = &rule;
                if (--(*source)[rule.object] == 0) {
                    source->erase(rule.object);
                }
            }
        }
    }

    /// Every copy evolves: by the first rule, or with a seed by all, unless one of them sets the charge.
    void select_evolutions(Cell& cell, Object object, const Chance& chance) {
        std::vector<std::uint32_t> rivals;
        bool is_shared = chance.is_seeded;
        for (const std::uint32_t number : rules_of(cell)) {
            const Rule& rule = system_.rules[number];
            if (rule.kind == RuleKind::evolution && rule.object == object) {
                rivals.push_back(number);
                is_shared = is_shared && rule.new_charge == rule.charge;
            }
        }
        Count left = cell.objects.extract(object).mapped();
        for (const std::uint32_t number : rivals) {
            const Count times = is_shared && number != rivals.back() ? chance.share(number, left) : left;
            if (times > 0) {
                cell.evolutions[number] = times;
            }
            left -= times;
        }
    }

    void apply() {
        for (Cell& cell : line_) {
            evolve(cell);
            communicate(cell);
        }
        // From the back of the line, so that inner membranes come first.
        std::vector<std::list<Cell>::iterator> changing;
        for (auto cell = line_.begin(); cell != line_.end(); ++cell) {
            if (cell->rule != nullptr) {
                changing.push_back(cell);
            }
        }
        for (const auto cell : std::views::reverse(changing)) {
            const Rule& rule = *std::exchange(cell->rule, nullptr);
            rule.kind == RuleKind::dissolution ? dissolve(cell, rule) : divide(cell, rule);
        }
    }

    void evolve(Cell& cell) {
        // Backwards, so that of those that set the charge the first in the file has the last word.
        for (const auto& [number, times] : std::views::reverse(cell.evolutions)) {
            const Rule& rule = system_.rules[number];
            add(cell.objects, rule.products, times);
            if (rule.new_charge != rule.charge) {
                cell.charge = rule.new_charge;
            }
        }
        cell.evolutions.clear();
    }

    void communicate(Cell& cell) {
        const Rule* rule = cell.rule;
        if (rule == nullptr || (rule->kind != RuleKind::send_in && rule->kind != RuleKind::send_out)) {
            return;
        }
        if (rule->kind == RuleKind::send_in) {
            add(cell.objects, rule->products);
        } else if (cell.parent != nullptr) {
            add(cell.parent->objects, rule->products);
        } else {
            send_to_environment(rule->products);
        }
        cell.charge = rule->new_charge;
        cell.rule = nullptr;
    }

    void dissolve(std::list<Cell>::iterator cell, const Rule& rule) {
        add(cell->parent->objects, rule.products);
        for (const auto& [object, copies] : cell->objects) {
            add(cell->parent->objects, {{object, copies}});
        }
        for (auto later = cell; cell->began_with_children && later != line_.end(); ++later) {
            if (later->parent == &*cell) {
                later->parent = cell->parent;
            }
        }
        line_.erase(cell);
    }

    /// The membrane and all within it are copied, and each copy stands right behind its original.
    void divide(std::list<Cell>::iterator cell, const Rule& rule) {
        std::map<const Cell*, Cell*> copies;
        const auto end = cell->began_with_children ? line_.end() : std::next(cell);
        for (auto original = cell; original != end; ++original) {
            const auto parents_copy = copies.find(original->parent);
            if (original == cell || parents_copy != copies.end()) {
                spend(*original);
                const auto copy = line_.insert(std::next(original), *original);
                copy->parent = original == cell ? cell->parent : parents_copy->second;
                copies[&*original] = &*copy;
                original = copy;
            }
        }
        Cell& second = *copies[&*cell];
        add(cell->objects, rule.products);
        cell->charge = rule.new_charge;
        add(second.objects, rule.second_products);
        second.charge = rule.second_charge;
    }

    void add(Counts& counts, const Multiset& objects, Count times = 1) const {
        for (auto [object, copies] : objects) {
            if (__builtin_mul_overflow(copies, times, &copies) ||
                __builtin_add_overflow(counts[object], copies, &counts[object])) {
                throw count_overflow();
            }
        }
    }

    void spend(const Cell& cell) {
        used_ += bytes_of_cell + bytes_of_entry * cell.objects.size();
        if (used_ > memory_) {
            throw out_of_memory();
        }
    }

    void count_membranes() {
        ongoing().membranes = line_.size();
        used_ = 0;
        Position position = 0;
        for (Cell& cell : line_) {
            cell.position = position++;
            spend(cell);
        }
    }

    const System& system_;
    const std::optional<std::uint64_t> seed_;
    const std::uint64_t memory_;
    std::uint64_t used_ = 0;
    std::map<std::pair<Label, Charge>, std::vector<std::uint32_t>> rules_of_;
    std::list<Cell> line_;
};

} // namespace

std::unique_ptr<Engine> make_plain_engine(const System& system, const Settings& settings) {
    return std::make_unique<PlainEngine>(system, settings);
}

} // namespace warproom::psystem
