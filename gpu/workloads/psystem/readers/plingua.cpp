#include "gpu/workloads/psystem/readers/plingua.hpp"

#include "gpu/workloads/psystem/readers/variables.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <unordered_map>

namespace warproom::psystem {
namespace {

using syntax::Statement;

/// Storing something counts as this much work, so that the limit on work bounds memory too.
constexpr std::size_t work_of_storing = 4;

/// Carries out a file's statements, from main().
class Expander {
public:
    Expander(const Source& source, const ExpansionLimits& limits)
        : source_(source), limits_(limits), parsed_(syntax::parse(source)), current_(source.text()) {}

    System expand() {
        for (const syntax::Function& function : parsed_) {
            if (!functions_.emplace(function.name, &function).second) {
                throw source_.mistake(function.name,
                                      in_quotes(function.name) + " is defined twice. Rename one.");
            }
        }
        if (!functions_.contains("main")) {
            throw source_.mistake(source_.text().substr(source_.text().size()),
                                  "The model has no 'def main()', where it would start. Add one.");
        }
        const std::string_view main = functions_["main"]->name;
        Variables none(source_);
        call({main}, none);
        if (system_.membranes.empty()) {
            throw source_.mistake(main, "The model has no membranes. Add them, as in @mu = [[]'2]'1;");
        }
        fill_membranes();
        renumber_objects();
        return std::move(system_);
    }

private:
    /// What @ms has said of one label.
    struct Contents {
        std::string_view first_mention;
        bool replaces = false;
        Multiset objects;
    };

    Failure beyond_limit(std::size_t limit, const std::string& what) const {
        return source_.mistake(current_, "Here the model expands to more than " + std::to_string(limit) +
                                             " " + what + ", the limit. Make its ranges smaller.");
    }

    void spend(std::size_t work) {
        work_ += work;
        if (work_ > limits_.work) {
            throw beyond_limit(limits_.work, "statements and terms");
        }
    }

    std::int64_t evaluate(const syntax::Expression& expression, Variables& variables) {
        spend(expression.size());
        return variables.evaluate(expression);
    }

    void call(const syntax::Name& name, Variables& callers) {
        const auto found = functions_.find(name.stem);
        if (found == functions_.end()) {
            throw source_.mistake(name.stem,
                                  "There is no function " + in_quotes(name.stem) + ". Check its name.");
        }
        const syntax::Function& function = *found->second;
        if (function.parameters.size() != name.indices.size()) {
            throw source_.mistake(
                name.stem, in_quotes(name.stem) + " takes " + std::to_string(function.parameters.size()) +
                               " arguments, but is given " + std::to_string(name.indices.size()) + ".");
        }
        Variables own(source_);
        for (std::size_t index = 0; index < name.indices.size(); ++index) {
            own.add(function.parameters[index], evaluate(name.indices[index], callers));
        }
        for (const Statement& statement : function.body) {
            repeat(statement, statement.ranges, own);
        }
    }

    /// Once for each value of `ranges`, of which the last is the outermost.
    void repeat(const Statement& statement, std::span<const syntax::Range> ranges, Variables& variables) {
        current_ = statement.start;
        spend(1);
        if (++depth_ > syntax::deepest_nesting) {
            throw source_.mistake(current_, "Calls, blocks and ranges are nested more than " +
                                                std::to_string(syntax::deepest_nesting) +
                                                " deep here, the limit. Does a function call itself?");
        }
        if (ranges.empty()) {
            if (std::ranges::all_of(statement.ranges, [&](const syntax::Range& range) {
                    return !range.variable.empty() ||
                           evaluate(range.low, variables) != evaluate(range.high, variables);
                })) {
                carry_out(statement, variables);
            }
        } else if (const syntax::Range& range = ranges.back(); range.variable.empty()) {
            repeat(statement, ranges.first(ranges.size() - 1), variables);
        } else {
            const std::int64_t low = evaluate(range.low, variables);
            const std::int64_t high = evaluate(range.high, variables);
            const std::size_t place = variables.add(range.variable);
            for (std::int64_t value = low; value <= high; ++value) {
                if (!(value == low && range.excludes_low) && !(value == high && range.excludes_high)) {
                    variables.set(place, value);
                    repeat(statement, ranges.first(ranges.size() - 1), variables);
                }
                if (value == high) { // one more might overflow
                    break;
                }
            }
            variables.remove_from(place);
        }
        --depth_;
    }

    void carry_out(const Statement& statement, Variables& variables) {
        switch (statement.kind) {
        case Statement::Kind::block:
            for (const Statement& inner : statement.body) {
                repeat(inner, inner.ranges, variables);
            }
            break;
        case Statement::Kind::structure:
            system_.membranes.clear();
            add_membrane(statement.structure, 0, variables);
            break;
        case Statement::Kind::set_multiset:
        case Statement::Kind::add_multiset:
            change_contents(statement, variables);
            break;
        case Statement::Kind::call:
            call(statement.name, variables);
            break;
        case Statement::Kind::assignment:
            variables.assign(statement.name.stem, evaluate(statement.name.indices.front(), variables));
            break;
        case Statement::Kind::rule:
            add_rule(statement.rule, variables);
            break;
        }
    }

    /// Leaves the values of its indices in `indices_`.
    std::string spell(const syntax::Name& name, Variables& variables) {
        spend(1 + name.stem.size() / 4);
        indices_.clear();
        std::string list;
        for (const syntax::Expression& index : name.indices) {
            indices_.push_back(evaluate(index, variables));
            list += (list.empty() ? "" : ",") + std::to_string(indices_.back());
        }
        return name.stem.empty() || list.empty() ? std::string(name.stem) + list
                                                 : std::string(name.stem) + "{" + list + "}";
    }

    Label label(const syntax::Name& name, Variables& variables) {
        const auto [found, is_new] = labels_.try_emplace(spell(name, variables), system_.labels.size());
        if (is_new) {
            system_.labels.push_back(found->first);
            contents_.emplace_back();
            if (system_.labels.size() > most_labels) {
                throw beyond_limit(most_labels, "labels");
            }
        }
        return found->second;
    }

    Entry entry(const syntax::Item& item, Variables& variables) {
        spend(work_of_storing);
        const auto [found, is_new] =
            objects_.try_emplace(spell(item.name, variables), system_.objects.size());
        if (is_new) {
            system_.objects.push_back(found->first);
            indices_of_.push_back(indices_);
            if (system_.objects.size() > most_objects) {
                throw beyond_limit(most_objects - 1, "different objects");
            }
        }
        const std::int64_t count = item.count.empty() ? 1 : evaluate(item.count, variables);
        if (count < 0) {
            throw source_.mistake(item.name.stem, "There cannot be " + std::to_string(count) + " copies of " +
                                                      in_quotes(found->first) + ".");
        }
        return {found->second, static_cast<Count>(count)};
    }

    void add_up(Multiset& objects) const {
        if (!make_multiset(objects)) {
            throw source_.mistake(current_, "An object has 2^64 copies or more here, which is too many.");
        }
    }

    Multiset multiset(const syntax::Items& items, Variables& variables) {
        Multiset objects;
        for (const syntax::Item& item : items) {
            objects.push_back(entry(item, variables));
        }
        add_up(objects);
        return objects;
    }

    void add_membrane(const syntax::Bracket& bracket, Position parent, Variables& variables) {
        if (!bracket.label) {
            throw source_.mistake(bracket.start,
                                  "This membrane has no label. Write one after it, as in []'2.");
        }
        const auto position = static_cast<Position>(system_.membranes.size());
        system_.membranes.push_back(
            {parent, label(*bracket.label, variables), bracket.charge, multiset(bracket.items, variables)});
        for (const syntax::Bracket& child : bracket.children) {
            add_membrane(child, position, variables);
        }
    }

    void change_contents(const Statement& statement, Variables& variables) {
        const Label labelled = label(statement.name, variables);
        Contents& contents = contents_[labelled];
        if (contents.first_mention.empty()) {
            contents.first_mention = statement.start;
        }
        if (statement.kind == Statement::Kind::set_multiset) {
            contents.replaces = true;
            contents.objects.clear();
        }
        const Multiset added = multiset(statement.items, variables);
        contents.objects.insert(contents.objects.end(), added.begin(), added.end());
    }

    void add_rule(const syntax::Rule& written, Variables& variables) {
        const Label labelled = label(written.label, variables);
        for (const syntax::Outcome* outcome : {&written.first, &written.second}) {
            if (outcome->label && label(*outcome->label, variables) != labelled) {
                throw source_.mistake(outcome->label->stem, "A rule cannot change a label. Write " +
                                                                in_quotes(system_.labels[labelled]) +
                                                                " here too, or none.");
            }
        }
        const Entry left = entry(written.object, variables);
        if (left.count != 1) {
            throw source_.mistake(written.object.name.stem,
                                  "A rule of membrane_division has exactly one object on its left.");
        }
        if (system_.rules.size() == limits_.rules) {
            throw beyond_limit(limits_.rules, "rules");
        }
        system_.rules.push_back({written.kind, labelled, written.charge, left.object, written.first.charge,
                                 multiset(written.first.products, variables), written.second.charge,
                                 multiset(written.second.products, variables)});
    }

    void fill_membranes() {
        std::vector<bool> is_used(contents_.size());
        for (Membrane& membrane : system_.membranes) {
            const Contents& contents = contents_[membrane.label];
            is_used[membrane.label] = true;
            if (!contents.first_mention.empty()) {
                current_ = contents.first_mention;
                spend(work_of_storing * contents.objects.size());
                membrane.objects.resize(contents.replaces ? 0 : membrane.objects.size());
                membrane.objects.insert(membrane.objects.end(), contents.objects.begin(),
                                        contents.objects.end());
                add_up(membrane.objects);
            }
        }
        for (Label unused = 0; unused < contents_.size(); ++unused) {
            if (!is_used[unused] && !contents_[unused].first_mention.empty()) {
                throw source_.mistake(contents_[unused].first_mention, "No membrane of @mu is labelled " +
                                                                           in_quotes(system_.labels[unused]) +
                                                                           ".");
            }
        }
    }

    /// Objects with like indices mostly turn into each other, as x{i,j} into r{i,k}. Numbering by indices
    /// keeps them side by side in a membrane, where the CUDA engine adds them up at no cost.
    void renumber_objects() {
        std::vector<Object> order(system_.objects.size());
        std::iota(order.begin(), order.end(), no_object);
        std::ranges::sort(order, {},
                          [&](const Object& object) { return std::tie(indices_of_[object], object); });
        std::vector<Object> numbers(order.size());
        std::vector<std::string> names;
        for (const Object object : order) {
            numbers[object] = static_cast<Object>(names.size());
            names.push_back(std::move(system_.objects[object]));
        }
        system_.objects = std::move(names);
        const auto renumber = [&](Multiset& objects) {
            for (Entry& each : objects) {
                each.object = numbers[each.object];
            }
            add_up(objects);
        };
        for (Rule& rule : system_.rules) {
            rule.object = numbers[rule.object];
            renumber(rule.products);
            renumber(rule.second_products);
        }
        for (Membrane& membrane : system_.membranes) {
            renumber(membrane.objects);
        }
    }

    const Source& source_;
    const ExpansionLimits limits_;
    const std::vector<syntax::Function> parsed_;
    std::unordered_map<std::string_view, const syntax::Function*> functions_;
    std::string_view current_; ///< the statement that a limit is blamed on
    std::size_t work_ = 0;
    int depth_ = 0;

    System system_;
    std::unordered_map<std::string, Label> labels_;
    std::unordered_map<std::string, Object> objects_;
    std::vector<Contents> contents_;
    std::vector<std::int64_t> indices_;
    std::vector<std::vector<std::int64_t>> indices_of_{1};
};

} // namespace

System read_plingua(const std::string& file_name, std::string_view bytes, const ExpansionLimits& limits) {
    const Source source(file_name, bytes);
    return Expander(source, limits).expand();
}

} // namespace warproom::psystem
