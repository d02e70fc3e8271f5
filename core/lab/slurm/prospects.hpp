#pragma once

// Lets a run wait for a device that its pool has yet to borrow.

#include "core/lab/device_choice.hpp"

namespace warproom {

/// What a pool can borrow.
struct Prospect {
    PoolId pool{};
    DeviceKind kind = DeviceKind::cuda;
    std::vector<DeviceDescription> lent; ///< one of each model that it has had
    int further_devices = 0;             ///< the most that it may add to those that it has
    std::optional<std::string> news;     ///< of a job that is on its way
    std::optional<std::string> problem;  ///< why it cannot borrow now
};

/// As `make_offer`, with each prospect counted as a device of its pool. Those that the run may use are in
/// the offer's `awaited`, never among its devices.
Offer make_offer_with(std::span<const Prospect> prospects, const Requester& requester,
                      std::span<const Assignment> reservations, std::vector<Pool> pools,
                      std::vector<Device> devices);

} // namespace warproom
