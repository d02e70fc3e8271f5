#include "gpu/workloads/psystem/readers/phrases.hpp"

#include <array>
#include <charconv>

namespace warproom::psystem::syntax {
namespace {

/// From the loosest to the tightest; powers are tighter still.
constexpr std::array<std::string_view, 2> operators{"+-", "*/%"};

Outcome outcome_of(Bracket& bracket) {
    return {bracket.charge, std::move(bracket.items), std::move(bracket.label)};
}

} // namespace

Expression Phrases::expression() {
    Expression terms;
    operations(terms, 0);
    return terms;
}

void Phrases::operations(Expression& terms, std::size_t level) {
    if (level == operators.size()) {
        factor(terms);
        return;
    }
    operations(terms, level + 1);
    while (tokens_.peek().size() == 1 && operators[level].find(tokens_.peek()) != std::string_view::npos) {
        const std::string_view sign = tokens_.take();
        operations(terms, level + 1);
        terms.push_back({Term::Kind::operation, sign});
    }
}

void Phrases::factor(Expression& terms) {
    const std::string_view text = tokens_.peek();
    if (tokens_.take_if("-")) {
        nested([&] { factor(terms); });
        terms.push_back({Term::Kind::negation, text});
        return;
    }
    if (tokens_.take_if("(")) {
        nested([&] { operations(terms, 0); });
        tokens_.expect(")");
    } else if (tokens_.at_number()) {
        Term term{Term::Kind::number, tokens_.take()};
        const auto [end, error] = std::from_chars(text.begin(), text.end(), term.number);
        if (error != std::errc() || end != text.end()) {
            throw source_.mistake(text, in_quotes(text) + " is not a whole number below 2^63.");
        }
        terms.push_back(term);
    } else {
        terms.push_back({Term::Kind::variable, tokens_.expect_name("a number or a variable")});
    }
    if (const std::string_view sign = tokens_.peek(); tokens_.take_if("^")) {
        nested([&] { factor(terms); });
        terms.push_back({Term::Kind::operation, sign});
    }
}

std::vector<Expression> Phrases::expressions(std::string_view closer) {
    std::vector<Expression> all;
    do {
        all.push_back(expression());
    } while (tokens_.take_if(","));
    tokens_.expect(closer);
    return all;
}

Name Phrases::label() {
    if (tokens_.at_number()) {
        return {tokens_.take()};
    }
    Name name{tokens_.at("{") ? tokens_.peek().substr(0, 0) : tokens_.expect_name("a label")};
    if (tokens_.take_if("{")) {
        name.indices = expressions("}");
    }
    return name;
}

Items Phrases::items() {
    Items all;
    if (!tokens_.at_name() && !tokens_.at("#")) {
        return all;
    }
    do {
        if (tokens_.take_if("#")) {
            continue;
        }
        Item& item = all.emplace_back(Name{tokens_.expect_name("an object")});
        if (tokens_.take_if("{")) {
            item.name.indices = expressions("}");
        }
        // A sum needs brackets here, since a sign that follows is the next membrane's charge.
        if (tokens_.take_if("*")) {
            operations(item.count, 1);
        }
    } while (tokens_.take_if(","));
    return all;
}

bool Phrases::take_arrow() {
    return tokens_.take_if("-->") || tokens_.take_if("->");
}

bool Phrases::at_bracket() const {
    return tokens_.at("[") || tokens_.at("+") || tokens_.at("-");
}

Bracket Phrases::open_bracket() {
    Bracket bracket{tokens_.peek()};
    bracket.charge = tokens_.take_if("+")   ? Charge::positive
                     : tokens_.take_if("-") ? Charge::negative
                                            : Charge::neutral;
    tokens_.expect("[");
    bracket.items = items();
    return bracket;
}

void Phrases::close_bracket(Bracket& bracket) {
    tokens_.expect("]");
    if (tokens_.take_if("'")) {
        bracket.label = label();
    }
}

Bracket Phrases::bracket() {
    Bracket outer = open_bracket();
    while (at_bracket()) {
        nested([&] { outer.children.push_back(bracket()); });
        const Items further = items();
        outer.items.insert(outer.items.end(), further.begin(), further.end());
    }
    close_bracket(outer);
    return outer;
}

Phrases::Side Phrases::right_side() {
    Side side{items()};
    while (at_bracket()) {
        close_bracket(side.brackets.emplace_back(open_bracket()));
        const Items further = items();
        side.outside.insert(side.outside.end(), further.begin(), further.end());
    }
    return side;
}

Rule Phrases::rule() {
    const std::string_view start = tokens_.peek();
    Items outside = items();
    Bracket left = open_bracket();
    Rule rule{.charge = left.charge};
    const bool has_arrow_inside = outside.empty() && take_arrow();
    if (has_arrow_inside) {
        rule.first = {left.charge, items()};
    }
    close_bracket(left);
    if (!left.label) {
        throw tokens_.unexpected("the membrane's label, as in ]'2");
    }
    if (outside.size() + left.items.size() != 1) {
        throw source_.mistake(start, "A rule of membrane_division has exactly one object on its left.");
    }
    rule.label = std::move(*left.label);
    rule.object = std::move(outside.empty() ? left.items.front() : outside.front());
    if (!has_arrow_inside) {
        if (!take_arrow()) {
            throw tokens_.unexpected("'-->'");
        }
        classify(rule, !outside.empty());
    }
    return rule;
}

void Phrases::classify(Rule& rule, bool takes_from_outside) {
    const std::string_view start = tokens_.peek();
    auto [outside, brackets] = right_side();
    const bool keeps_one = brackets.size() == 1;
    if (takes_from_outside) {
        if (!keeps_one || !outside.empty()) {
            throw source_.mistake(start, "A send-in rule ends in one membrane, as in a[]'h --> +[b].");
        }
        rule.kind = RuleKind::send_in;
        rule.first = outcome_of(brackets[0]);
    } else if (brackets.empty()) {
        rule.kind = RuleKind::dissolution;
        rule.first.products = std::move(outside);
    } else if (keeps_one && brackets[0].items.empty()) {
        rule.kind = RuleKind::send_out;
        rule.first = outcome_of(brackets[0]);
        rule.first.products = std::move(outside);
    } else if (keeps_one && outside.empty()) {
        rule.first = outcome_of(brackets[0]);
    } else if (brackets.size() == 2 && outside.empty()) {
        rule.kind = RuleKind::division;
        rule.first = outcome_of(brackets[0]);
        rule.second = outcome_of(brackets[1]);
    } else {
        throw source_.mistake(start, "No rule of membrane_division has such a right side. It may be [b], "
                                     "[]b, b or [b][c].");
    }
}

} // namespace warproom::psystem::syntax
