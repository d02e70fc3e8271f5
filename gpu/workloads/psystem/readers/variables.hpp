#pragma once

#include "gpu/workloads/psystem/readers/syntax.hpp"

namespace warproom::psystem {

/// The variables of one call of a P-Lingua function, and the arithmetic on them.
class Variables {
public:
    explicit Variables(const Source& source) : source_(source) {}

    /// Hides any other of that name until it is removed. Returns its place, for `set` and `remove_from`.
    std::size_t add(std::string_view name, std::int64_t value = 0);
    void set(std::size_t place, std::int64_t value) { bound_[place].value = value; }
    void remove_from(std::size_t place) { bound_.resize(place); }
    /// Adds it if there is none.
    void assign(std::string_view name, std::int64_t value);

    /// Throws Failure (bad_input) for an unknown variable, a division by 0 or an overflow.
    std::int64_t evaluate(const syntax::Expression& expression);

private:
    struct Variable {
        std::string_view name;
        std::int64_t value = 0;
    };

    Variable* find(std::string_view name);
    std::int64_t operate(std::string_view sign, std::int64_t left, std::int64_t right) const;

    const Source& source_;
    std::vector<Variable> bound_;
    std::vector<std::int64_t> stack_;
};

} // namespace warproom::psystem
