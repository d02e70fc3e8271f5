#include "core/placement/fitness.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"
#include "core/lab/pool_rules.hpp"

#include <algorithm>
#include <cmath>

namespace warproom::placement {
namespace {

std::optional<std::string> obstacle_of(const OfferedDevice& offered, DeviceKind built_for,
                                       const Requirements& requirements) {
    const DeviceDescription& device = offered.device.description;
    const Needs& needs = requirements.needs;
    if (built_for == DeviceKind::cuda && device.architecture != 0) {
        const std::string is = "is sm_" + std::to_string(device.architecture);
        if (device.architecture < needs.architecture.value_or(0)) {
            return is + ", and the run needs sm_" + std::to_string(*needs.architecture);
        }
        if (device.architecture < oldest_cuda_architecture && !requirements.brings_own_runtime) {
            return is + ", which is too old for CUDA 13";
        }
    }
    if (needs.double_precision && !device.double_precision) {
        return "has no double precision";
    }
    if (const std::uint64_t share = memory_share(offered, requirements.exclusive);
        share < needs.memory_bytes.value_or(0)) {
        return "gives a run at most " + format_memory(share) + ", and this one needs " +
               format_memory(*needs.memory_bytes);
    }
    return std::nullopt;
}

void keep_named(Offer& offer, const std::string& label) {
    std::string others;
    std::erase_if(offer.devices, [&](const OfferedDevice& offered) {
        others += (others.empty() ? "" : ", ") + offered.device.label;
        return offered.device.label != label;
    });
    offer.awaited.clear();
    offer.awaited_news.reset();
    offer.most_devices = 0;
    if (offer.devices.empty()) {
        throw Failure(Cause::no_device, "The run asks for the device '" + plain_text(label, 200) +
                                            "', which is not one that it can have now." +
                                            (others.empty() ? "" : " It can have " + others + ".") +
                                            " Name another, or leave the choice to the lab.");
    }
}

} // namespace

DeviceKind build_for(const Offer& offer, const DeviceDescription& device) {
    DeviceKind found = offer.kind;
    for (const DeviceKind build : offer.builds) {
        if (device.runs(build)) {
            found = build;
            if (build != DeviceKind::cuda || device.architecture >= oldest_cuda_architecture) {
                break;
            }
        }
    }
    return found;
}

std::uint64_t memory_share(const OfferedDevice& offered, bool exclusive) {
    const std::uint64_t all = offered.device.description.memory_bytes;
    const auto parts = static_cast<std::uint64_t>(exclusive ? 1 : std::max(offered.device.runs_at_once, 1));
    return std::min(offered.rules.limits.memory_bytes.value_or(all / parts), all);
}

std::vector<Candidate> drop_unfit(Offer& offer, const Requirements& requirements) {
    if (requirements.needs.device) {
        keep_named(offer, *requirements.needs.device);
    }
    std::vector<Candidate> dropped;
    const auto drop = [&](const auto& find_obstacle) {
        std::erase_if(offer.devices, [&](const OfferedDevice& offered) {
            const std::optional<std::string> obstacle = find_obstacle(offered);
            if (obstacle) {
                dropped.push_back({.device = offered.device.label, .obstacle = obstacle});
            }
            return obstacle.has_value();
        });
    };
    drop([&](const OfferedDevice& offered) {
        return obstacle_of(offered, build_for(offer, offered.device.description), requirements);
    });
    if (offer.devices.empty() && offer.awaited.empty() && !dropped.empty()) {
        std::string message = "No device of yours can run this.";
        for (const Candidate& candidate : dropped) {
            message += " " + candidate.device + " " + *candidate.obstacle + ".";
        }
        throw Failure(Cause::no_device,
                      message +
                          (requirements.needs.memory_bytes ? " Need less, try --exclusive, or ask" : " Ask") +
                          " your instructor for another assignment.");
    }

    const auto was_too_small = [&](const OfferedDevice& offered) {
        return memory_share(offered, requirements.exclusive) <= requirements.exceeded_bytes;
    };
    if (requirements.exceeded_bytes > 0 && !std::ranges::all_of(offer.devices, was_too_small)) {
        drop([&](const OfferedDevice& offered) {
            return was_too_small(offered) ? std::optional<std::string>("gives a run no more memory than this "
                                                                       "program lately ran out of")
                                          : std::nullopt;
        });
    }
    return dropped;
}

void drop_old_architectures(std::vector<int>& architectures) {
    const auto is_old = [](int architecture) { return architecture < oldest_cuda_architecture; };
    if (!std::ranges::all_of(architectures, is_old)) {
        std::erase_if(architectures, is_old);
    }
}

double slowness(const DeviceDescription& device, const std::optional<Calibration>& calibration) {
    const double processors = std::max(device.processors, 1);
    const Calibration rates = calibration.value_or(
        device.is_gpu() ? Calibration{250 * processors, 12 * processors} : Calibration{20 * processors, 15});
    // Some programs are bound by arithmetic and some by memory.
    return 1 / std::sqrt(rates.gflop_s * rates.memory_gb_s);
}

std::string model_name(const DeviceDescription& device) {
    return device.name + " x" + std::to_string(device.processors);
}

} // namespace warproom::placement
