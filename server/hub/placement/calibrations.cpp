#include "server/hub/placement/calibrations.hpp"

#include "core/failure/require.hpp"
#include "core/lab/naming.hpp"
#include "core/placement/fitness.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr double retry_seconds = 24 * 3600;

bool is_plausible(const Calibration& calibration) {
    return std::ranges::all_of(
        std::array{calibration.gflop_s, calibration.memory_gb_s, calibration.copy_gb_s},
        [](double rate) { return rate >= 1e-3 && rate <= 1e9; });
}

} // namespace

Calibrations::Calibrations(Store& store, const Fleet& fleet) : store_(store), fleet_(fleet) {
    load();
}

void Calibrations::load() {
    for (const StoredCalibration& stored : PlacementStore(store_).calibrations()) {
        devices_[stored.device] = stored;
    }
    models_.clear();
    for (const Device& device : fleet_.devices()) {
        const auto stored = devices_.find(device.id);
        if (stored == devices_.end() || !stored->second.calibration) {
            continue;
        }
        const Calibration& own = *stored->second.calibration;
        Calibration& best = models_[placement::model_name(device.description)];
        best = {std::max(best.gflop_s, own.gflop_s), std::max(best.memory_gb_s, own.memory_gb_s),
                std::max(best.copy_gb_s, own.copy_gb_s)};
    }
}

std::optional<Calibration> Calibrations::of_model(const std::string& model) const {
    const auto found = models_.find(model);
    return found != models_.end() ? std::optional(found->second) : std::nullopt;
}

/// A lab of one device has nothing to choose, so it is spared the work unless its admin asks.
bool Calibrations::is_due(DeviceId device, std::size_t devices_in_lab) const {
    const auto found = devices_.find(device);
    if (found == devices_.end()) {
        return devices_in_lab > 1;
    }
    const StoredCalibration& stored = found->second;
    return stored.is_due || (stored.failure && time_now() > stored.time + retry_seconds);
}

api::Calibrations Calibrations::handle(const api::ListCalibrations&, const Caller&) const {
    api::Calibrations reply;
    const std::vector<Device> devices = fleet_.devices();
    for (const Device& device : devices) {
        CalibratedDevice& entry =
            reply.devices.emplace_back(CalibratedDevice{.id = device.id,
                                                        .label = device.label,
                                                        .name = device.description.name,
                                                        .is_due = is_due(device.id, devices.size())});
        if (const auto stored = devices_.find(device.id); stored != devices_.end()) {
            entry.calibration = stored->second.calibration;
            entry.calibrated = entry.calibration ? std::optional(stored->second.time) : std::nullopt;
            entry.failure = stored->second.failure;
        }
    }
    return reply;
}

api::Done Calibrations::handle(const api::Recalibrate& request, const Caller& caller) {
    const std::vector<Device> devices = fleet_.devices();
    const auto device = std::ranges::find(devices, request.id, &Device::id);
    if (device == devices.end()) {
        throw Failure(Cause::not_found, "There is no device with the id " +
                                            std::to_string(number(request.id)) +
                                            ". `warproom status` shows the devices.");
    }
    audited(store_, caller, "device.calibrate", [&] {
        PlacementStore(store_).make_calibration_due(device->id);
        return device->label;
    });
    load();
    return {};
}

api::DueDevices Calibrations::handle(const api::ListDueDevices&, const Caller& caller) const {
    api::DueDevices due;
    const std::vector<Device> devices = fleet_.devices();
    for (const Device& device : devices) {
        if (device.machine == caller.machine && device.online && !device.problem &&
            is_due(device.id, devices.size())) {
            due.keys.push_back(device.description.key);
        }
    }
    return due;
}

api::Done Calibrations::handle(const api::ReportCalibration& request, const Caller& caller) {
    require(request.calibration.has_value() != request.failure.has_value(),
            "Give either 'calibration' or 'failure'.");
    require(!request.calibration || is_plausible(*request.calibration),
            "Each rate of a calibration must be from 0.001 to 1000000000.");
    for (const Device& device : fleet_.devices()) {
        if (device.machine != caller.machine || device.description.key != request.key) {
            continue;
        }
        const auto failure =
            request.failure ? std::optional(plain_text(*request.failure, 600)) : std::nullopt;
        PlacementStore(store_).save_calibration(device.id, time_now(), request.calibration, failure);
        failure ? log_warning(device.label + " could not be calibrated. " + *failure)
                : log_info(device.label + " has been calibrated.");
        load();
        return {};
    }
    throw Failure(Cause::not_found, "This machine has offered no device with the key '" +
                                        plain_text(request.key, 200) +
                                        "'. Send a heartbeat that names it first.");
}

} // namespace warproom
