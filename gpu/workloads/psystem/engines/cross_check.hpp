#pragma once

#include "gpu/workloads/psystem/engines/engine.hpp"

#include <functional>

namespace warproom::psystem {

using EngineMaker = std::function<std::unique_ptr<Engine>(const System&, const Settings&)>;

/// The P-Lingua text of a small nested system that is full of conflicts. The same on every platform.
std::string random_model(std::uint64_t seed);

/// What a cross-check has compared.
struct Compared {
    std::uint64_t steps = 0;
    std::uint64_t membranes = 0;
    std::uint64_t overflows = 0;
};

/// Runs random_model(`seed`) on the plain engine and on another, in the file's order and with a seed, and
/// compares the whole configuration after each step. Throws Failure (internal) at the first difference.
void cross_check(std::uint64_t seed, const EngineMaker& make, Compared& compared);

} // namespace warproom::psystem
