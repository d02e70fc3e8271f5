#pragma once

#include "core/process/process.hpp"
#include "core/protocol/invitation.hpp"

namespace warproom {

/// Runs `warproom-overhead errand` when the hub asks this PC to measure overhead, one at a time.
class ErrandRunner {
public:
    /// `token` is the one that the latest heartbeat brought, if any. Failures are logged.
    void follow(const HubAddress& hub, const std::optional<std::string>& token) noexcept;

private:
    std::string taken_;
    std::optional<Process> child_;
};

} // namespace warproom
