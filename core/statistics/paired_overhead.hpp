#pragma once

#include "core/protocol/overhead/routes.hpp"

namespace warproom {

/// Reaño and Silla (2015), against a GPU in every PC.
inline constexpr double published_forwarding_overhead = 0.05;
inline constexpr double published_remote_login_overhead = 0.30;

/// An overhead of 0.05 is 5% slower than running directly, and one of -0.5 is twice as fast.
struct PairedOverhead {
    double direct_s = 0; ///< a median, as are the next two
    double forwarded_s = 0;
    double overhead = 0; ///< of the pairs' own, so that a slow spell of the server cancels out
    double least = 0;
    double most = 0;
};

/// Empty without a pair.
std::optional<PairedOverhead> summarise(const std::vector<TimedPair>& pairs);

} // namespace warproom
