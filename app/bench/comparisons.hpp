#pragma once

// For benchmarks that set a rate of ours beside another library's.

#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"

#include <map>

namespace warproom::bench {

/// Seconds, by the name of the measure.
using Timings = std::map<std::string, std::vector<double>>;

struct Comparison {
    const char* name;
    const char* baseline;
    double values; ///< that each timing is of
    double least_ratio;
};

/// Adds lines of "MEASURE SECONDS".
void read_timings(std::istream& lines, Timings& timings);

/// Runs that bundled program on this machine's own GPU, whose name it returns. Empty if there is none.
std::optional<std::string> time_own_gpu(const std::string& probe, Timings& timings, int repeats);

/// `heading` is for the table, and `hardware` for the JSON. What was not timed is unknown.
void print_comparisons(std::span<const Comparison> comparisons, Timings& timings, const Options& options,
                       const std::string& heading, const cli::JsonObject& hardware);

} // namespace warproom::bench
