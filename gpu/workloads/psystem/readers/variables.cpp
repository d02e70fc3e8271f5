#include "gpu/workloads/psystem/readers/variables.hpp"

#include <algorithm>
#include <limits>

namespace warproom::psystem {
namespace {

bool power_overflows(std::int64_t base, std::int64_t exponent, std::int64_t& result) {
    // Beyond 64 only 0, 1 and -1 have powers that fit, and those repeat.
    const std::int64_t factors = std::min(exponent, 64 + exponent % 2);
    result = 1;
    for (std::int64_t done = 0; done < factors; ++done) {
        if (__builtin_mul_overflow(result, base, &result)) {
            return true;
        }
    }
    return false;
}

} // namespace

std::size_t Variables::add(std::string_view name, std::int64_t value) {
    if (bound_.size() == syntax::deepest_nesting) {
        throw source_.mistake(name, "A function may have " + std::to_string(bound_.size()) +
                                        " variables at once, and " + in_quotes(name) + " is one more.");
    }
    bound_.push_back({name, value});
    return bound_.size() - 1;
}

Variables::Variable* Variables::find(std::string_view name) {
    const auto found = std::ranges::find(bound_.rbegin(), bound_.rend(), name, &Variable::name);
    return found == bound_.rend() ? nullptr : &*found;
}

void Variables::assign(std::string_view name, std::int64_t value) {
    if (Variable* variable = find(name)) {
        variable->value = value;
    } else {
        add(name, value);
    }
}

std::int64_t Variables::operate(std::string_view sign, std::int64_t left, std::int64_t right) const {
    std::int64_t result = 0;
    bool overflows = false;
    if (sign == "+") {
        overflows = __builtin_add_overflow(left, right, &result);
    } else if (sign == "-") {
        overflows = __builtin_sub_overflow(left, right, &result);
    } else if (sign == "*") {
        overflows = __builtin_mul_overflow(left, right, &result);
    } else if (sign == "^") {
        if (right < 0) {
            throw source_.mistake(sign,
                                  "The exponent is " + std::to_string(right) + ". It must be 0 or more.");
        }
        overflows = power_overflows(left, right, result);
    } else if (right == 0) {
        throw source_.mistake(sign, "This divides by 0.");
    } else if (left == std::numeric_limits<std::int64_t>::min() && right == -1) {
        overflows = true;
    } else {
        result = sign == "/" ? left / right : left % right;
    }
    if (overflows) {
        throw source_.mistake(sign, "The result of this " + in_quotes(sign) + " does not fit in 64 bits.");
    }
    return result;
}

std::int64_t Variables::evaluate(const syntax::Expression& expression) {
    using Kind = syntax::Term::Kind;
    stack_.clear();
    for (const syntax::Term& term : expression) {
        if (term.kind == Kind::number) {
            stack_.push_back(term.number);
        } else if (term.kind == Kind::negation) {
            stack_.back() = operate(term.text, 0, stack_.back());
        } else if (term.kind == Kind::operation) {
            const std::int64_t right = stack_.back();
            stack_.pop_back();
            stack_.back() = operate(term.text, stack_.back(), right);
        } else if (const Variable* variable = find(term.text)) {
            stack_.push_back(variable->value);
        } else {
            throw source_.mistake(term.text, in_quotes(term.text) +
                                                 " has no value here. Make it a parameter, or give it a "
                                                 "range; ranges are read from the right.");
        }
    }
    return stack_.back();
}

} // namespace warproom::psystem
