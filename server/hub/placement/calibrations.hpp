#pragma once

#include "core/store/placement/placement_store.hpp"
#include "server/hub/caller.hpp"
#include "server/hub/fleet.hpp"

namespace warproom {

/// The routes by which nodes measure their devices, and what they have found.
class Calibrations {
public:
    Calibrations(Store& store, const Fleet& fleet);

    api::Calibrations handle(const api::ListCalibrations& request, const Caller& caller) const;
    api::Done handle(const api::Recalibrate& request, const Caller& caller);
    api::DueDevices handle(const api::ListDueDevices& request, const Caller& caller) const;
    api::Done handle(const api::ReportCalibration& request, const Caller& caller);

    /// The quickest that any device of that model has shown, as a disturbance only ever slows one.
    std::optional<Calibration> of_model(const std::string& model) const;

private:
    bool is_due(DeviceId device, std::size_t devices_in_lab) const;
    void load();

    Store& store_;
    const Fleet& fleet_;
    std::map<DeviceId, StoredCalibration> devices_;
    std::map<std::string, Calibration> models_;
};

} // namespace warproom
