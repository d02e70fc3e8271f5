#include "core/lab/device_choice.hpp"

#include "core/failure/failure.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

namespace warproom {
namespace {

/// What an assignment gives, and to whom.
struct Grant {
    std::string holder;
    std::string subject;
    bool is_pool = false;
    std::vector<Device> devices;

    Failure refusal(const std::string& rest) const {
        return {Cause::no_device, holder + " is assigned to " + subject + rest};
    }
};

Failure unassigned(const Requester& requester) {
    const std::string person = "'" + requester.login + "'";
    const std::string remedy = " Ask your instructor to assign a GPU or a pool, in the desktop or with "
                               "`warproom assign`.";
    if (requester.machine) {
        return {Cause::unassigned, "No device is assigned to the PC '" + *requester.machine + "' or to " +
                                       person + "." + remedy};
    }
    return {Cause::unassigned, "No device is assigned to " + person +
                                   ", and no agent vouched for this machine as a lab PC." + remedy};
}

Grant find_grant(const Requester& requester, std::span<const Pool> pools, std::span<const Device> devices) {
    const auto& assignment = requester.of_machine ? requester.of_machine : requester.of_person;
    if (!assignment) {
        throw unassigned(requester);
    }
    Grant grant;
    grant.holder = requester.of_machine ? "The PC '" + requester.machine.value_or("") + "'"
                                        : "'" + requester.login + "'";
    std::vector<DeviceId> members;
    for (const Pool& pool : pools) {
        if (pool.id == assignment->pool) {
            grant.subject = "pool " + pool.name;
            grant.is_pool = true;
            members = pool.devices;
        }
    }
    for (const Device& device : devices) {
        if (device.id == assignment->device) {
            grant.subject = device.label;
        }
        if (device.id == assignment->device || std::ranges::count(members, device.id) != 0) {
            grant.devices.push_back(device);
        }
    }
    return grant;
}

std::string join(const std::set<std::string>& words) {
    std::string list;
    for (const std::string& word : words) {
        list += (list.empty() ? "" : ", ") + word;
    }
    return list;
}

void keep_kind(std::vector<Device>& devices, DeviceKind kind) {
    std::erase_if(devices, [kind](const Device& device) { return device.description.kind != kind; });
}

void apply_preference(Grant& grant, DevicePreference preference) {
    if (grant.devices.empty()) {
        throw grant.refusal(", which holds no device. Ask your admin to add one to it.");
    }
    if (preference == DevicePreference::automatic) {
        return;
    }
    const bool gpu = preference == DevicePreference::gpu;
    keep_kind(grant.devices, gpu ? DeviceKind::cuda : DeviceKind::cpu);
    if (grant.devices.empty()) {
        throw grant.refusal(
            std::string(grant.is_pool ? ", which holds no " : ", which is not a ") +
            (gpu ? "GPU" : "CPU device") +
            ". Build and run with `--device auto`, or ask your instructor for another assignment.");
    }
}

Failure offline(const Grant& grant) {
    std::set<std::string> labels;
    std::set<std::string> servers;
    for (const Device& device : grant.devices) {
        labels.insert(device.label);
        servers.insert(device.label.substr(0, device.label.find('/')));
    }
    const std::string state =
        !grant.is_pool ? ", which is" : ", but " + join(labels) + (labels.size() == 1 ? " is" : " are");
    return grant.refusal(state + " offline. Ask your admin to check that `warproom node` is running on " +
                         join(servers) + ", or your instructor for another assignment.");
}

} // namespace

Offer make_offer(const Requester& requester, DevicePreference preference, std::span<const Pool> pools,
                 std::span<const Device> devices) {
    Grant grant = find_grant(requester, pools, devices);
    apply_preference(grant, preference);
    if (std::ranges::none_of(grant.devices, &Device::online)) {
        throw offline(grant);
    }
    const bool has_gpu = std::ranges::any_of(grant.devices, [](const Device& device) {
        return device.online && device.description.kind == DeviceKind::cuda;
    });

    Offer offer{.kind = has_gpu ? DeviceKind::cuda : DeviceKind::cpu};
    keep_kind(grant.devices, offer.kind);
    std::set<int> architectures;
    std::set<std::string> models;
    for (const Device& device : grant.devices) {
        if (has_gpu) {
            architectures.insert(device.description.architecture);
        }
        if (device.online) {
            offer.online.push_back(device);
            models.insert(device.description.name);
        }
    }
    offer.architectures.assign(architectures.begin(), architectures.end());
    offer.description = grant.subject + " (" + join(models) + ")";
    return offer;
}

const Device& least_busy(const Offer& offer) {
    // Load counts in quarters. Noise would send a person from GPU to GPU, away from their kept worker.
    return *std::ranges::min_element(offer.online, {}, [](const Device& device) {
        return std::tuple(device.running, std::lround(device.load.busy.value_or(0) * 4), device.id);
    });
}

} // namespace warproom
