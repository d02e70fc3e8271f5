#pragma once

#include "gpu/workloads/psystem/readers/syntax.hpp"
#include "gpu/workloads/psystem/readers/tokens.hpp"

namespace warproom::psystem::syntax {

/// Parses what statements are made of: expressions, multisets, membranes and rules.
class Phrases {
public:
    Phrases(const Source& source, Tokens& tokens) : source_(source), tokens_(tokens) {}

    Expression expression();
    /// Separated by commas, up to and with `closer`.
    std::vector<Expression> expressions(std::string_view closer);
    Name label();
    /// Empty at "#", and where no object follows.
    Items items();
    Bracket bracket();
    Rule rule();

    /// Calls `parse` one level further in.
    template <class Parse>
    void nested(const Parse& parse) {
        if (++depth_ > deepest_nesting) {
            throw source_.mistake(tokens_.peek(), "This is nested more than " +
                                                      std::to_string(deepest_nesting) + " deep, the limit.");
        }
        parse();
        --depth_;
    }

private:
    /// One side of a rule's arrow.
    struct Side {
        Items outside;
        std::vector<Bracket> brackets;
    };

    void operations(Expression& terms, std::size_t level);
    void factor(Expression& terms);
    bool take_arrow();
    bool at_bracket() const;
    Bracket open_bracket();
    void close_bracket(Bracket& bracket);
    Side right_side();
    void classify(Rule& rule, bool takes_from_outside);

    const Source& source_;
    Tokens& tokens_;
    int depth_ = 0;
};

} // namespace warproom::psystem::syntax
