#pragma once

// Which devices a run may use, by the assignments in force.

#include "core/lab/records.hpp"

#include <span>

namespace warproom {

/// An assignment, with the courses for which it speaks: its own, or else those that its maker teaches.
struct Entitlement {
    Assignment assignment;
    std::vector<CourseId> courses;
};

/// Whether whoever stands behind `one` has a say over `other`. What belongs to a course is out of the hands
/// of other courses' instructors.
bool has_say(const Entitlement& one, const Entitlement& other);

/// Who asks for a device, and from where.
struct Requester {
    std::string login;
    std::optional<std::string> machine; ///< empty when no agent vouched
    /// All that name the machine, the person, or their section or course, whether active or not.
    std::vector<Entitlement> entitlements;
    DevicePreference preference = DevicePreference::automatic;
    bool exclusive = false;
    /// What the program is built for, the best first. Empty for CUDA source, which is built for the GPUs if
    /// there are any.
    std::vector<DeviceKind> builds;
};

struct OfferedDevice {
    Device device;
    PoolRules rules;
    bool borrowed = false; ///< the timetable reserves it for others now
};

/// The devices that a run may use, which all run what is built for `kind`, or else one of `builds`. With
/// those, they may be GPUs and CPUs together, the GPUs first.
struct Offer {
    DeviceKind kind = DeviceKind::cuda;
    std::vector<DeviceKind> builds;     ///< the requester's
    std::vector<OfferedDevice> devices; ///< those that take runs; never empty
    std::vector<int> architectures;     ///< of the other GPUs too, which may be back before the run starts
    std::string description;
    /// Pools for which the hub can borrow more devices. With one of these, `devices` may be empty.
    std::vector<PoolId> awaited;
    std::optional<std::string> awaited_news; ///< a sentence on how the borrowing stands
    int most_devices = 0;       ///< with `awaited`: how many it may come to have, borrowed ones included
    bool is_one_device = false; ///< an assignment names it
};

/// Online, not draining, and without a problem.
bool takes_runs(const Device& device);
std::vector<DeviceId> devices_of(const Assignment& assignment, std::span<const Pool> pools);

/// A machine's assignment sets aside a person's, that a section's, and that a course's; a holder's timetable
/// entry sets aside its standing assignment. Each does so only where it has a say; the rest add up.
/// `reservations` are everybody's active timetable entries. Throws Failure (unassigned or no_device) with the
/// remedy.
Offer make_offer(const Requester& requester, std::span<const Assignment> reservations,
                 std::span<const Pool> pools, std::span<const Device> devices);

} // namespace warproom
