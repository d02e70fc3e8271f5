#pragma once

#include "app/exercise/trial.hpp"

namespace warproom::exercise {

/// What follows a command on its line. Each command takes only some of it.
struct Options {
    std::vector<std::string> operands;
    std::multimap<std::string, std::string> given; ///< by name, with "--"; a switch has an empty value
    bool json = false;
    RunOptions run;

    bool has(const std::string& name) const { return given.contains(name); }
    /// The last that was given.
    std::optional<std::string> text(const std::string& name) const;
    std::vector<std::string> all(const std::string& name) const;
    /// Throws std::invalid_argument, as does `whole_number`.
    std::optional<double> number(const std::string& name) const;
    std::optional<int> whole_number(const std::string& name) const;
    std::optional<std::string> operand(std::size_t index) const;
};

/// "7.5" or "7,5". Throws std::invalid_argument, naming `what`.
double typed_number(std::string text, const std::string& what);

} // namespace warproom::exercise
