#pragma once

// A pool's rules: which apply where, and their figures as people type and read them.

#include "core/lab/records.hpp"

#include <span>
#include <string_view>

namespace warproom {

/// Throws Failure (bad_input).
void check_rules(const PoolRules& rules);

/// The fewest that any of its pools gives it.
int slots_of(DeviceId device, std::span<const Pool> pools);
/// For a device that is assigned alone: those of the oldest pool that holds it, or else the defaults.
PoolRules rules_of(DeviceId device, std::span<const Pool> pools);

/// "2GiB", "512 MB", "1.5g". Every unit is a power of 1024, as memory is sold. Throws Failure (bad_input).
std::uint64_t parse_memory(std::string_view text);
/// "10", "10s", "500ms", "5 min", "1.5h". Throws Failure (bad_input).
double parse_duration(std::string_view text);
/// "1.5 GiB"
std::string format_memory(std::uint64_t bytes);
/// "10 min", "90 s"
std::string format_duration(double seconds);

} // namespace warproom
