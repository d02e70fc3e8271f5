#pragma once

#include "gpu/workloads/psystem/readers/dimacs.hpp"

#include <cstdint>

namespace warproom::psystem {

/// The P-Lingua text of a recognizer that makes one membrane for each truth assignment, and sends out Yes or
/// No. Those that satisfy the formula end with a positive charge, and hold t{i} or f{i} for each variable.
/// Throws Failure (bad_input) if there would be more membranes than any engine can number.
std::string sat_model(const Formula& formula);

/// With three literals a clause, or fewer if there are fewer variables. The same on every platform.
Formula random_formula(int variables, int clauses, std::uint64_t seed);

} // namespace warproom::psystem
