#pragma once

// A quick battery of statistical tests. It finds gross faults, and is no substitute for TestU01.

#include "gpu/workloads/random/sequence.hpp"

namespace warproom::random {

struct TestResult {
    const char* name;
    double statistic;
    double p_value; ///< the chance that true randomness gives a larger statistic

    /// Too uneven, or too even, to be chance.
    bool failed() const { return !(p_value > 1e-6 && p_value < 1 - 1e-6); }
};

class Battery {
public:
    /// The test between streams takes this many, from the chosen one on, however many are interleaved.
    static constexpr std::uint64_t compared_streams = 16;

    explicit Battery(const SequenceChoice& choice, const OutputMaker& maker = make_outputs_on_host);

    /// Every test, each on outputs that have not been used before.
    std::vector<TestResult> run();

    /// Runs it `repeats` times. Each result then says whether that test's p-values were uniform, by
    /// Kolmogorov and Smirnov's distance.
    std::vector<TestResult> run_repeatedly(unsigned repeats);

private:
    Sequence sequence_;
    Sequence side_by_side_;
};

} // namespace warproom::random
