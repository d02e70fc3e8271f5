#pragma once

// A P-Lingua file as written. Every string_view points into the source.

#include "gpu/workloads/psystem/readers/source.hpp"
#include "gpu/workloads/psystem/system.hpp"

#include <optional>

namespace warproom::psystem::syntax {

/// Of brackets, blocks and calls. It keeps the readers' recursion within any thread's stack.
inline constexpr int deepest_nesting = 500;

struct Term {
    enum class Kind { number, variable, negation, operation };
    Kind kind = Kind::number;
    std::string_view text;
    std::int64_t number = 0;
};

/// In postfix order.
using Expression = std::vector<Term>;

/// An object or a label: `x{i,j-1}`, `2`, or `{i}` with an empty stem.
struct Name {
    std::string_view stem;
    std::vector<Expression> indices;
};

struct Item {
    Name name;
    Expression count; ///< empty for 1
};

using Items = std::vector<Item>;

/// `+[a, b []'2]'1`
struct Bracket {
    std::string_view start;
    Charge charge = Charge::neutral;
    Items items;
    std::vector<Bracket> children;
    std::optional<Name> label;
};

struct Outcome {
    Charge charge = Charge::neutral;
    Items products;
    std::optional<Name> label;
};

struct Rule {
    RuleKind kind = RuleKind::evolution;
    Name label;
    Charge charge = Charge::neutral;
    Item object;
    Outcome first;
    Outcome second;
};

/// `low <= variable < high`, or with no variable the exception `low <> high`.
struct Range {
    std::string_view variable;
    Expression low;
    Expression high;
    bool excludes_low = false;
    bool excludes_high = false;
};

struct Statement {
    enum class Kind { block, structure, set_multiset, add_multiset, call, assignment, rule };
    Kind kind = Kind::block;
    std::string_view start;
    Name name; ///< a label; a variable and its value; or a function and its arguments
    Items items;
    Bracket structure;
    Rule rule;
    std::vector<Statement> body;
    std::vector<Range> ranges;
};

struct Function {
    std::string_view name;
    std::vector<std::string_view> parameters;
    std::vector<Statement> body;
};

/// Throws Failure (bad_input).
std::vector<Function> parse(const Source& source);

} // namespace warproom::psystem::syntax
