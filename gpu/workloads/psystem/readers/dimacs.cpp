#include "gpu/workloads/psystem/readers/dimacs.hpp"

#include "gpu/workloads/psystem/readers/source.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>
#include <utility>

namespace warproom::psystem {
namespace {

class DimacsReader {
public:
    explicit DimacsReader(const Source& source) : source_(source), rest_(source.text()) {}

    Formula read() {
        // SATLIB's files end in "%" and a "0" that is no clause.
        for (std::string_view word = take(); !word.empty() && !word.starts_with('%'); word = take()) {
            if (word.starts_with('c') || word.starts_with('C')) {
                skip_to(rest_.find_first_of("\r\n"));
            } else if (word == "p" || word == "P") {
                header(word);
            } else {
                literal(word);
            }
        }
        if (!clause_.empty()) {
            formula_.clauses.push_back(clause_);
        }
        if (header_.empty() && formula_.clauses.empty()) {
            throw source_.mistake(rest_, "There is no formula. It starts with 'p cnf VARIABLES CLAUSES'.");
        }
        compare_with_header();
        return std::move(formula_);
    }

private:
    void skip_to(std::size_t offset) { rest_.remove_prefix(std::min(offset, rest_.size())); }

    std::string_view take() {
        constexpr std::string_view spaces = " \t\r\n\f\v";
        skip_to(rest_.find_first_not_of(spaces));
        const std::string_view word = rest_.substr(0, rest_.find_first_of(spaces));
        skip_to(word.size());
        return word;
    }

    int number(std::string_view word, int least, const std::string& what) const {
        const std::string_view digits = word.substr(word.starts_with('+') && !word.starts_with("+-") ? 1 : 0);
        int value = 0;
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
        if (error != std::errc() || end != digits.end() || value < least) {
            throw source_.mistake(word, "Expected " + what + ", but found " + in_quotes(word) + ".");
        }
        return value;
    }

    void header(std::string_view start) {
        if (!header_.empty() || !formula_.clauses.empty() || !clause_.empty()) {
            throw source_.mistake(start, "A file has one 'p cnf' line, before its clauses.");
        }
        header_ = start;
        if (const std::string_view format = take(); format != "cnf" && format != "CNF") {
            throw source_.mistake(format, "Expected the format 'cnf', but found " + in_quotes(format) + ".");
        }
        declared_variables_ = formula_.variables = number(take(), 0, "the number of variables");
        declared_clauses_ = number(take(), 0, "the number of clauses");
    }

    void literal(std::string_view word) {
        const int value = number(word, -std::numeric_limits<int>::max(), "a literal, such as 3 or -3");
        if (value != 0) {
            formula_.variables = std::max(formula_.variables, std::abs(value));
            clause_.push_back(value);
        } else if (clause_.empty() && formula_.clauses.size() == declared_clauses_) {
            has_spare_zero_ = true;
        } else {
            formula_.clauses.push_back(std::exchange(clause_, {}));
        }
    }

    void compare_with_header() {
        if (header_.empty()) {
            return;
        }
        const std::string start = source_.place(header_) + ": The header declares ";
        if (formula_.variables > declared_variables_) {
            formula_.warnings.push_back(start + std::to_string(declared_variables_) +
                                        " variables, but the clauses use " +
                                        std::to_string(formula_.variables) + ". All of them count.");
        }
        if (formula_.clauses.size() != declared_clauses_) {
            formula_.warnings.push_back(
                start + std::to_string(*declared_clauses_) + " clauses, but the file has " +
                std::to_string(formula_.clauses.size()) + ". Check that it is whole.");
        }
        if (has_spare_zero_) {
            formula_.warnings.push_back(start + std::to_string(*declared_clauses_) +
                                        " clauses, so the lone 0 after them is not read as an empty clause.");
        }
    }

    const Source& source_;
    std::string_view rest_;
    std::string_view header_;
    int declared_variables_ = 0;
    std::optional<std::size_t> declared_clauses_;
    bool has_spare_zero_ = false;
    std::vector<int> clause_;
    Formula formula_;
};

} // namespace

Formula read_dimacs(const std::string& file_name, std::string_view bytes) {
    const Source source(file_name, bytes);
    return DimacsReader(source).read();
}

} // namespace warproom::psystem
