#include "core/lab/slurm/prospects.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace warproom {
namespace {

/// The cluster will probably lend what it has lent before.
std::vector<DeviceDescription> expected_of(const Prospect& prospect) {
    std::vector<DeviceDescription> models = prospect.lent;
    std::erase_if(models, [&](const DeviceDescription& model) { return model.kind != prospect.kind; });
    if (models.empty()) {
        models.push_back(
            {.kind = prospect.kind,
             .name = prospect.kind == DeviceKind::cpu ? "CPU device from Slurm" : "GPUs from Slurm"});
    }
    return models;
}

} // namespace

Offer make_offer_with(std::span<const Prospect> prospects, const Requester& requester,
                      std::span<const Assignment> reservations, std::vector<Pool> pools,
                      std::vector<Device> devices) {
    std::map<DeviceId, const Prospect*> stand_ins;
    for (Pool& pool : pools) {
        if (const auto prospect = std::ranges::find(prospects, pool.id, &Prospect::pool);
            prospect != prospects.end()) {
            for (const DeviceDescription& model : expected_of(*prospect)) {
                const DeviceId id{-1 - std::ssize(stand_ins)}; // no real device's is negative
                stand_ins[id] = &*prospect;
                pool.devices.push_back(id);
                devices.push_back({.id = id,
                                   .label = "The cluster",
                                   .description = model,
                                   .online = true,
                                   .problem = prospect->problem});
            }
        }
    }
    Offer offer = make_offer(requester, reservations, pools, devices);
    std::set<const Prospect*> awaited;
    for (const OfferedDevice& offered : std::exchange(offer.devices, {})) {
        const auto found = stand_ins.find(offered.device.id);
        found != stand_ins.end() ? void(awaited.insert(found->second)) : offer.devices.push_back(offered);
    }
    offer.most_devices = static_cast<int>(offer.devices.size());
    for (const Prospect* prospect : awaited) {
        offer.awaited.push_back(prospect->pool);
        offer.awaited_news = prospect->news ? prospect->news : offer.awaited_news;
        offer.most_devices += prospect->further_devices;
    }
    if (offer.devices.empty() && !offer.awaited_news) {
        offer.awaited_news = "Your pool borrows its devices from the cluster, and has none at the moment.";
    }
    // A GPU that has never been seen may be of any architecture. Told of none, nvcc builds PTX, which all can
    // run.
    if (std::erase(offer.architectures, 0) != 0 && !awaited.empty()) {
        offer.architectures.clear();
    }
    return offer;
}

} // namespace warproom
