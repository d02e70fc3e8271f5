#pragma once

#include "core/lab/records.hpp"

#include <span>

namespace warproom {

/// Who asks for a device, from where, and what each of the two has been given.
struct Requester {
    std::string login;
    std::optional<std::string> machine; ///< empty when no agent vouched
    std::optional<Assignment> of_person;
    std::optional<Assignment> of_machine;
};

/// The devices that a run may use, all of one kind.
struct Offer {
    DeviceKind kind = DeviceKind::cuda;
    std::vector<Device> online;     ///< never empty
    std::vector<int> architectures; ///< of the offline GPUs too, which may be back before the run starts
    std::string description;
};

/// A machine's assignment wins over a person's. Throws Failure (unassigned or no_device) with the remedy.
Offer make_offer(const Requester& requester, DevicePreference preference, std::span<const Pool> pools,
                 std::span<const Device> devices);

/// The one with the fewest runs, then the lightest load, then the first.
const Device& least_busy(const Offer& offer);

} // namespace warproom
