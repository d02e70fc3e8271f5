#pragma once

#include <cstdint>
#include <optional>

namespace warproom {

/// What one run may use. An empty time is no limit.
struct RunLimits {
    /// Of the device's. Empty: an equal share for each slot, or all of it for an exclusive run.
    std::optional<std::uint64_t> memory_bytes;
    std::optional<double> run_s = 600; ///< from when it gets its worker
    std::optional<double> kernel_s = 10;
    std::optional<double> idle_s = 120; ///< with no call, and nothing on the device
};

struct PoolRules {
    int runs_at_once = 8; ///< the slots of each device
    int runs_per_person = 2;
    RunLimits limits;
};

} // namespace warproom
