#include "core/lab/device_choice.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/lab/timetable.hpp"

#include <algorithm>
#include <set>

namespace warproom {
namespace {

/// What the assignments that count give, and to whom.
struct Grant {
    std::string holder;
    std::string subject;
    bool is_one_device = false;
    std::vector<OfferedDevice> devices;

    Failure refusal(const std::string& rest) const {
        return {Cause::no_device, holder + " is assigned to " + subject + rest};
    }
};

std::string join(const std::set<std::string>& words, const char* separator = ", ") {
    std::string list;
    for (const std::string& word : words) {
        list += (list.empty() ? "" : separator) + word;
    }
    return list;
}

Failure unassigned(const Requester& requester) {
    const std::string person = "'" + requester.login + "'";
    const std::string remedy =
        " Ask your instructor to assign a GPU or a pool. Instructors do that, for themselves too, in the "
        "desktop or with `warproom assign --person LOGIN --pool POOL`.";
    std::string times;
    for (const Entitlement& entitlement : requester.entitlements) {
        times += (times.empty() ? "" : ", ") + format_weekly(entitlement.assignment.weekly.value());
    }
    if (!times.empty()) {
        return {Cause::unassigned, "The timetable gives " + person + " a device only on " + times +
                                       ", by the lab's clock. For other times, ask your instructor."};
    }
    if (requester.machine) {
        return {Cause::unassigned, "No device is assigned to the PC '" + *requester.machine + "' or to " +
                                       person + "." + remedy};
    }
    return {Cause::unassigned, "No device is assigned to " + person +
                                   ", and no agent vouched for this machine as a lab PC." + remedy};
}

int rank(const Assignment& assignment) {
    const int holder = assignment.machine ? 3 : assignment.person ? 2 : assignment.section ? 1 : 0;
    return 2 * holder + (assignment.weekly ? 1 : 0);
}

/// The highest first.
std::vector<Assignment> those_that_count(const std::vector<Entitlement>& entitlements) {
    std::vector<Assignment> counting;
    for (const Entitlement& candidate : entitlements) {
        const auto sets_it_aside = [&](const Entitlement& other) {
            return other.assignment.active && rank(other.assignment) > rank(candidate.assignment) &&
                   has_say(other, candidate);
        };
        if (candidate.assignment.active && std::ranges::none_of(entitlements, sets_it_aside)) {
            counting.push_back(candidate.assignment);
        }
    }
    std::ranges::sort(counting, {}, [](const Assignment& one) { return std::pair(-rank(one), one.id); });
    return counting;
}

Grant find_grant(const Requester& requester, std::span<const Pool> pools, std::span<const Device> devices) {
    const std::vector<Assignment> counting = those_that_count(requester.entitlements);
    if (counting.empty()) {
        throw unassigned(requester);
    }
    Grant grant{.holder = counting.front().machine ? "The PC '" + requester.machine.value_or("") + "'"
                                                   : "'" + requester.login + "'",
                .is_one_device = counting.size() == 1 && counting.front().device};
    std::set<std::string> subjects;
    std::set<DeviceId> given;
    for (const Assignment& assignment : counting) {
        const auto pool = std::ranges::find(pools, assignment.pool, &Pool::id);
        if (pool != pools.end()) {
            subjects.insert("pool " + pool->name);
        }
        const std::vector<DeviceId> members = devices_of(assignment, pools);
        for (const Device& device : devices) {
            if (device.id == assignment.device) {
                subjects.insert(device.label);
            }
            if (std::ranges::count(members, device.id) != 0 && given.insert(device.id).second) {
                grant.devices.push_back(
                    {device, pool != pools.end() ? pool->rules : rules_of(device.id, pools)});
            }
        }
    }
    grant.subject = join(subjects, " and ");
    return grant;
}

void mark_borrowed(Grant& grant, const Requester& requester, std::span<const Assignment> reservations,
                   std::span<const Pool> pools) {
    std::set<DeviceId> own;
    std::set<DeviceId> reserved;
    for (const Assignment& reservation : reservations) {
        const bool is_own = std::ranges::any_of(requester.entitlements, [&](const Entitlement& entitlement) {
            return entitlement.assignment.id == reservation.id;
        });
        for (const DeviceId device : devices_of(reservation, pools)) {
            (is_own ? own : reserved).insert(device);
        }
    }
    for (OfferedDevice& offered : grant.devices) {
        offered.borrowed = reserved.contains(offered.device.id) && !own.contains(offered.device.id);
    }
}

void keep_kind(Grant& grant, DeviceKind kind) {
    std::erase_if(grant.devices,
                  [kind](const OfferedDevice& offered) { return !offered.device.description.runs(kind); });
}

bool is_gpu(const OfferedDevice& offered) {
    return offered.device.description.is_gpu();
}

void keep_api(Grant& grant, const std::vector<DeviceKind>& builds) {
    if (grant.devices.empty()) {
        throw grant.refusal(", which holds no device. Ask your admin to add one to it.");
    }
    std::erase_if(grant.devices, [&](const OfferedDevice& offered) {
        const DeviceDescription& device = offered.device.description;
        return builds.empty()
                   ? device.kind == DeviceKind::opencl
                   : std::ranges::none_of(builds, [&](DeviceKind build) { return device.runs(build); });
    });
    if (grant.devices.empty()) {
        const bool opencl = std::ranges::count(builds, DeviceKind::opencl) != 0;
        throw grant.refusal(opencl ? ", where no device runs OpenCL. Ask your admin to install an OpenCL "
                                     "platform on the server (for a CPU, PoCL) and restart its node."
                                   : ", where only OpenCL programs run. For CUDA, ask your instructor for "
                                     "another assignment.");
    }
}

void apply_preference(Grant& grant, DevicePreference preference) {
    if (preference == DevicePreference::automatic) {
        return;
    }
    const bool gpu = preference == DevicePreference::gpu;
    std::erase_if(grant.devices, [gpu](const OfferedDevice& offered) { return is_gpu(offered) != gpu; });
    if (grant.devices.empty()) {
        throw grant.refusal(
            std::string(grant.is_one_device ? ", which is not a " : ", which holds no ") +
            (gpu ? "GPU" : "CPU device") +
            ". Build and run with `--device auto`, or ask your instructor for another assignment.");
    }
}

Failure unavailable(const Grant& grant) {
    std::set<std::string> offline;
    std::set<std::string> servers;
    std::set<std::string> states;
    for (const OfferedDevice& offered : grant.devices) {
        const Device& device = offered.device;
        const std::string& label = device.label;
        if (!device.online) {
            offline.insert(label);
            servers.insert(label.substr(0, label.find('/')));
        }
        states.insert(!device.online    ? label + " is offline."
                      : device.draining ? label + " is being drained."
                                        : label + " refuses runs: " + device.problem.value_or(""));
    }
    if (offline.size() < grant.devices.size()) {
        return grant.refusal(", which takes no run now. " + join(states, " ") +
                             " Tell your admin, or ask your instructor for another assignment.");
    }
    const std::string state = grant.is_one_device
                                  ? ", which is"
                                  : ", but " + join(offline) + (offline.size() == 1 ? " is" : " are");
    return grant.refusal(state + " offline. Ask your admin to check that `warproom node` is running on " +
                         join(servers) + ", or your instructor for another assignment.");
}

} // namespace

bool has_say(const Entitlement& one, const Entitlement& other) {
    const auto is_admins = [](const Assignment& assignment) {
        return !assignment.course && !assignment.instructor;
    };
    if (is_admins(one.assignment) || is_admins(other.assignment)) {
        return !other.assignment.weekly || is_admins(one.assignment) == is_admins(other.assignment);
    }
    return (!other.assignment.course && one.assignment.instructor == other.assignment.instructor) ||
           std::ranges::find_first_of(one.courses, other.courses) != one.courses.end();
}

bool takes_runs(const Device& device) {
    return device.online && !device.draining && !device.problem;
}

std::vector<DeviceId> devices_of(const Assignment& assignment, std::span<const Pool> pools) {
    if (assignment.device) {
        return {*assignment.device};
    }
    const auto pool = std::ranges::find(pools, assignment.pool, &Pool::id);
    return pool != pools.end() ? pool->devices : std::vector<DeviceId>();
}

Offer make_offer(const Requester& requester, std::span<const Assignment> reservations,
                 std::span<const Pool> pools, std::span<const Device> devices) {
    Grant grant = find_grant(requester, pools, devices);
    keep_api(grant, requester.builds);
    apply_preference(grant, requester.preference);
    mark_borrowed(grant, requester, reservations, pools);
    if (std::ranges::none_of(grant.devices, takes_runs, &OfferedDevice::device)) {
        throw unavailable(grant);
    }
    const bool has_gpu = std::ranges::any_of(grant.devices, [](const OfferedDevice& offered) {
        return takes_runs(offered.device) && offered.device.description.kind == DeviceKind::cuda;
    });

    Offer offer{.kind = has_gpu ? DeviceKind::cuda : DeviceKind::cpu,
                .builds = requester.builds,
                .is_one_device = grant.is_one_device};
    if (offer.builds.empty()) {
        keep_kind(grant, offer.kind);
    } else {
        offer.kind = offer.builds.front();
        std::ranges::sort(grant.devices, {}, [](const OfferedDevice& offered) {
            return std::pair(!is_gpu(offered), offered.device.id);
        });
    }
    std::set<int> architectures;
    std::set<std::string> models;
    for (const OfferedDevice& offered : grant.devices) {
        if (offer.kind == DeviceKind::cuda && offered.device.description.kind == offer.kind) {
            architectures.insert(offered.device.description.architecture);
        }
        if (takes_runs(offered.device) && !(offered.borrowed && requester.exclusive)) {
            offer.devices.push_back(offered);
            models.insert(offered.device.description.name);
        }
    }
    if (offer.devices.empty()) {
        throw grant.refusal(", which the timetable reserves for others now, so no run of yours can have a "
                            "device alone. Run without --exclusive, or see `warproom timetable`.");
    }
    offer.architectures.assign(architectures.begin(), architectures.end());
    offer.description = grant.subject + " (" + join(models) + ")";
    return offer;
}

} // namespace warproom
