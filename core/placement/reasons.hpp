#pragma once

// Why a run went where it did, in words.

#include "core/protocol/placement/routes.hpp"

namespace warproom::placement {

struct Circumstances {
    bool is_assigned = false; ///< to one device
    bool is_named = false;
    /// The device for which it last stayed in the queue while another was free.
    std::optional<std::string> awaited;
};

/// Fills in `reason` and `explanation` from the candidates, of which the chosen one is the first.
void explain(PlacedRun& placed, const Circumstances& circumstances);

/// "0.35 ms", "12 ms", "3.5 s", "14 min"
std::string format_time(double seconds);
/// "3 runs on this model"
std::string describe_basis(const Prediction& prediction);

} // namespace warproom::placement
