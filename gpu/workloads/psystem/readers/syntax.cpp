#include "gpu/workloads/psystem/readers/phrases.hpp"

namespace warproom::psystem::syntax {
namespace {

class Parser {
public:
    explicit Parser(const Source& source) : source_(source), tokens_(source), phrases_(source, tokens_) {}

    std::vector<Function> file() {
        std::vector<Function> functions;
        bool has_header = false;
        while (!tokens_.peek().empty() || !has_header) {
            if (tokens_.take_if("@model") || tokens_.take_if("@variant")) {
                header();
                has_header = true;
            } else if (tokens_.take_if("@include")) {
                include();
            } else if (tokens_.at("!")) {
                throw source_.mistake(tokens_.peek(),
                                      "This declares the shapes of rules, which is not needed: those of "
                                      "membrane_division are built in. Give a file with 'def main()'.");
            } else if (!has_header) {
                throw tokens_.unexpected("'@model<membrane_division>'");
            } else if (!tokens_.take_if(";")) {
                functions.push_back(function());
            }
        }
        return functions;
    }

private:
    void header() {
        tokens_.expect("<");
        const std::string_view kind = tokens_.expect_name("the kind of model");
        if (kind != "membrane_division") {
            throw source_.mistake(kind, "This model is of the kind " + in_quotes(kind) +
                                            ". Warproom simulates only 'membrane_division'.");
        }
        tokens_.expect(">");
    }

    void include() {
        if (!tokens_.peek().starts_with('"')) {
            throw tokens_.unexpected("a file's name in quotes");
        }
        const std::string_view name = tokens_.take();
        if (!name.ends_with("membrane_division_model.pli\"")) {
            throw source_.mistake(name, "Only membrane_division_model.pli can be included. Copy the "
                                        "functions of " +
                                            in_quotes(name.substr(1, name.size() - 2)) + " into this file.");
        }
    }

    Function function() {
        tokens_.expect("def");
        Function made{tokens_.expect_name("the function's name")};
        tokens_.expect("(");
        if (!tokens_.at(")")) {
            do {
                made.parameters.push_back(tokens_.expect_name("a parameter's name"));
            } while (tokens_.take_if(","));
        }
        tokens_.expect(")");
        made.body = block();
        return made;
    }

    std::vector<Statement> block() {
        std::vector<Statement> body;
        const std::string_view opening = tokens_.expect("{");
        while (!tokens_.take_if("}")) {
            if (tokens_.peek().empty()) {
                throw source_.mistake(opening, "This '{' is never closed. Add its '}'.");
            }
            if (!tokens_.take_if(";")) {
                statement(body.emplace_back());
            }
        }
        return body;
    }

    void statement(Statement& made) {
        made.start = tokens_.peek();
        const bool is_block = tokens_.at("{");
        if (is_block) {
            phrases_.nested([&] { made.body = block(); });
        } else {
            simple_statement(made);
        }
        if (tokens_.take_if(":")) {
            do {
                made.ranges.push_back(range());
            } while (tokens_.take_if(","));
        }
        if (!is_block || !made.ranges.empty()) {
            tokens_.expect(";");
        }
    }

    void simple_statement(Statement& made) {
        if (tokens_.take_if("@mu")) {
            made.kind = Statement::Kind::structure;
            tokens_.expect("=");
            made.structure = phrases_.bracket();
        } else if (tokens_.take_if("@ms")) {
            multiset(made);
        } else if (tokens_.peek().starts_with('@')) {
            throw tokens_.unexpected("@mu, @ms, a rule or a call");
        } else if (take_word("call") || is_name_before("(")) {
            made.kind = Statement::Kind::call;
            made.name.stem = tokens_.take();
            tokens_.expect("(");
            if (!tokens_.take_if(")")) {
                made.name.indices = phrases_.expressions(")");
            }
        } else if (take_word("let") || is_name_before("=")) {
            made.kind = Statement::Kind::assignment;
            made.name.stem = tokens_.take();
            tokens_.expect("=");
            made.name.indices.push_back(phrases_.expression());
        } else {
            made.kind = Statement::Kind::rule;
            made.rule = phrases_.rule();
        }
    }

    void multiset(Statement& made) {
        tokens_.expect("(");
        made.name = phrases_.label();
        tokens_.expect(")");
        const bool adds = tokens_.take_if("+=");
        if (!adds && !tokens_.take_if("=")) {
            throw tokens_.unexpected("'=' or '+='");
        }
        made.kind = adds ? Statement::Kind::add_multiset : Statement::Kind::set_multiset;
        if (!tokens_.at_name() && !tokens_.at("#")) {
            throw tokens_.unexpected("an object, or # for none");
        }
        made.items = phrases_.items();
    }

    Range range() {
        Range made{.low = phrases_.expression()};
        if (!tokens_.take_if("<>")) {
            made.excludes_low = take_comparison();
            made.variable = tokens_.expect_name("the range's variable");
            made.excludes_high = take_comparison();
        }
        made.high = phrases_.expression();
        return made;
    }

    /// True for "<".
    bool take_comparison() {
        if (!tokens_.at("<") && !tokens_.at("<=")) {
            throw tokens_.unexpected("'<=' or '<', as in 1 <= i <= n");
        }
        return tokens_.take() == "<";
    }

    Tokens ahead() const {
        Tokens copy = tokens_;
        copy.take();
        return copy;
    }

    bool is_name_before(std::string_view sign) const { return tokens_.at_name() && ahead().at(sign); }

    /// Only before a name, so that an object may still be called "call".
    bool take_word(std::string_view word) {
        return tokens_.at(word) && ahead().at_name() && tokens_.take_if(word);
    }

    const Source& source_;
    Tokens tokens_;
    Phrases phrases_;
};

} // namespace

std::vector<Function> parse(const Source& source) {
    return Parser(source).file();
}

} // namespace warproom::psystem::syntax
