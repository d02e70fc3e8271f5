#include "server/hub/placement/history.hpp"

#include "core/placement/fitness.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

namespace warproom {
namespace {

constexpr int recalled_runs = 20'000;
constexpr double overhead_seconds = 0.005;
/// After this the program may well have been mended.
constexpr double shortage_seconds = 3600;
constexpr double usual_copy_gb_s = 10;

placement::Work work_of(const HistoryKey& key, PersonId person) {
    return {key.work, key.is_shared ? "" : std::to_string(number(person)), key.arguments};
}

} // namespace

PlacementHistory::PlacementHistory(Store& store, const Fleet& fleet, const Calibrations& calibrations)
    : store_(store), fleet_(fleet), calibrations_(calibrations), placer_(overhead_seconds) {
    for (const Device& device : fleet_.devices()) {
        model_of(device.description);
    }
    reload();
}

void PlacementHistory::reload() {
    save();
    placer_.forget_work();
    transfers_ = {};
    shortages_.clear();
    for (const PastRun& past : PlacementStore(store_).history(recalled_runs)) {
        learn(past);
    }
    placer_.digest();
}

std::size_t PlacementHistory::model_of(const DeviceDescription& device) {
    const std::string name = placement::model_name(device);
    const std::optional<Calibration> calibration = calibrations_.of_model(name);
    return models_[name] = placer_.describe_model(name, placement::slowness(device, calibration),
                                                  calibration.has_value());
}

placement::Outlook PlacementHistory::outlook(const HistoryKey& key, PersonId person) const {
    return placer_.outlook(work_of(key, person));
}

double PlacementHistory::seconds_a_byte(const Device& device) const {
    const auto calibration = calibrations_.of_model(placement::model_name(device.description));
    return transfers_.seconds_a_byte(device.id, calibration ? calibration->copy_gb_s : usual_copy_gb_s);
}

std::uint64_t PlacementHistory::exceeded_bytes(const HistoryKey& key, PersonId person) const {
    const auto found = shortages_.find({person, work_of(key, person)});
    return found != shortages_.end() && time_now() < found->second.time + shortage_seconds
               ? found->second.bytes
               : 0;
}

void PlacementHistory::learn(const PastRun& past) {
    const PlacementResult& result = past.result;
    const placement::Work work = work_of(past.key, past.person);
    if (const auto model = models_.find(past.key.model); model != models_.end() && result.device_s) {
        placer_.learn(work, model->second, {*result.device_s, result.host_s, result.bytes});
    }
    if (result.transfer_s) {
        transfers_.learn(past.device, result.bytes, *result.transfer_s);
    }
    if (result.exceeded_bytes) {
        std::erase_if(shortages_,
                      [&](const auto& entry) { return entry.second.time + shortage_seconds < past.time; });
        Shortage& shortage = shortages_[{past.person, work}];
        shortage = {std::max(shortage.bytes, *result.exceeded_bytes), past.time};
    }
}

void PlacementHistory::add(PlacedRun placed, HistoryKey key) {
    unsaved_.emplace_back(std::move(placed), std::move(key));
}

void PlacementHistory::add_result(RunId run, const PastRun& past) {
    learn(past);
    unsaved_results_.emplace_back(run, past.result);
}

void PlacementHistory::tick() noexcept {
    placer_.digest();
    save();
}

void PlacementHistory::save() noexcept {
    if (unsaved_.empty() && unsaved_results_.empty()) {
        return;
    }
    // A full disk must not stop runs, nor fill the log or the memory.
    try {
        PlacementStore(store_).save(std::exchange(unsaved_, {}), std::exchange(unsaved_results_, {}));
    } catch (const std::exception& failure) {
        if (steady_now() > quiet_until_) {
            log_warning(failure.what());
            quiet_until_ = steady_now() + 60;
        }
    }
}

} // namespace warproom
