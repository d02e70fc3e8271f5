#pragma once

#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"

namespace warproom::bench {

/// A program's local runs in a folder, so that several links are compared with the same ones.
class KeptRuns {
public:
    /// With no folder, nothing is kept.
    KeptRuns(const std::optional<Path>& folder, const ProgramChoice& program);

    std::vector<TimedRun> read() const;
    void write(const std::vector<TimedRun>& runs) const;

private:
    std::optional<Path> folder_;
};

} // namespace warproom::bench
