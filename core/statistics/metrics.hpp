#pragma once

#include "core/statistics/selection.hpp"

#include <array>

namespace warproom {

/// The lab at this moment.
struct LabGauges {
    std::vector<Machine> machines;
    std::vector<Device> devices;
    std::size_t queued = 0;
};

/// Counts of finished runs for Prometheus, which takes any fall for a restart. So what a run's second report
/// adds is counted, and what it corrects is not.
class Metrics {
public:
    /// `before` is what was known of the run until now, if anything.
    void count(const RunFact& fact, const RunFact* before);

    /// In the text format 0.0.4. It names no person.
    std::string text(const LabGauges& lab) const;

private:
    static constexpr std::array wait_bounds_s{0.01, 0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 300.0};

    std::map<std::pair<Purpose, Outcome>, double> runs_;
    std::map<std::int32_t, double> gpu_s_; ///< by device
    std::array<double, wait_bounds_s.size()> waits_within_{};
    double waits_ = 0;
    double waited_s_ = 0;
};

} // namespace warproom
