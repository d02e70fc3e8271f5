#include "core/failure/require.hpp"
#include "server/hub/admissions.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/hub_part.hpp"

namespace warproom {
namespace {

RunFilter reach_of(const Caller& caller) {
    const Person& person = *caller.person;
    return {.person = person.role == Role::student ? std::optional(person.id) : std::nullopt,
            .instructor = person.role == Role::instructor ? std::optional(person.id) : std::nullopt};
}

class PlacementRecords : public HubPart {
public:
    explicit PlacementRecords(const HubCore& core)
        : store_(core.store), fleet_(core.fleet), assignments_(core.assignments),
          placement_(core.admissions.placement()) {}

    std::vector<PartRoute> routes() override {
        Calibrations& calibrations = placement_.calibrations();
        return {route_to<api::ListPlacements>(*this, Least::student),
                route_to<api::GetPlacement>(*this, Least::student),
                route_to<api::ListOwnDevices>(*this, Least::student),
                route_to<api::ListCalibrations>(calibrations, Least::student),
                route_to<api::Recalibrate>(calibrations, Least::admin),
                route_to<api::ListDueDevices>(calibrations, Least::machine),
                route_to<api::ReportCalibration>(calibrations, Least::machine)};
    }

    api::Placements handle(const api::ListPlacements& request, const Caller& caller) {
        require(request.last >= 1 && request.last <= api::most_placements_listed,
                "'last' must be from 1 to 1000.");
        RunFilter filter = reach_of(caller);
        filter.last = request.last;
        placement_.history().save();
        return {store_.newest(filter)};
    }

    PlacedRun handle(const api::GetPlacement& request, const Caller& caller) {
        placement_.history().save();
        if (auto placed = store_.find(request.id, reach_of(caller))) {
            return std::move(*placed);
        }
        throw Failure(Cause::not_found,
                      "No run with the id " + std::to_string(number(request.id)) +
                          " within your reach has been given a device. `warproom place list` "
                          "shows those that have.");
    }

    api::OwnDevices handle(const api::ListOwnDevices& request, const Caller& caller) {
        const Offer offer = assignments_.offer_for(caller, fleet_.vouched_pc(request.voucher, time_now()),
                                                   DevicePreference::automatic, false,
                                                   {DeviceKind::cuda, DeviceKind::opencl, DeviceKind::cpu});
        api::OwnDevices own;
        for (const OfferedDevice& offered : offer.devices) {
            const DeviceDescription& device = offered.device.description;
            own.devices.push_back(
                {offered.device.label, device.name, device.is_gpu(),
                 device.kind == DeviceKind::cpu || device.architecture >= placement::oldest_cuda_architecture,
                 device.opencl.has_value()});
        }
        return own;
    }

private:
    PlacementStore store_;
    Fleet& fleet_;
    Assignments& assignments_;
    Placement& placement_;
};

} // namespace

std::unique_ptr<HubPart> make_placement(const HubCore& core) {
    return std::make_unique<PlacementRecords>(core);
}

} // namespace warproom
