#pragma once

#include "core/lab/worker_policy.hpp"
#include "server/machine/membership.hpp"
#include "server/node/offered_devices.hpp"

namespace warproom::node {

struct Options {
    JoinOptions join;
    std::string listen;
    std::optional<int> port;
    std::optional<std::string> advertise;
    Offer offer = Offer::automatic;
    bool uses_opencl = true;
    bool is_shared = true;
    std::optional<int> warm;
    int keep_seconds = 900;
    double budget_share = default_budget_share;
    std::optional<std::uint64_t> budget_bytes; ///< in place of the share
    std::vector<Path> tools;

    /// The flags that fill this in.
    std::vector<Flag> flags();
    /// For one of so many devices.
    WorkerRules rules_for(const DeviceDescription& device, std::size_t devices) const;
};

} // namespace warproom::node
