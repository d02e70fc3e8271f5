#include "core/failure/require.hpp"
#include "core/formats/exercise_settings.hpp"
#include "core/home/installation.hpp"
#include "core/lab/language.hpp"
#include "core/lab/naming.hpp"
#include "core/store/overhead/measurement_store.hpp"
#include "server/hub/assignments.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/errands.hpp"
#include "server/hub/hub_part.hpp"

#include <algorithm>
#include <sstream>

namespace warproom {
namespace {

constexpr double seconds_to_begin = 20;
constexpr double seconds_of_silence = 300;

/// Overhead is measured against NVIDIA's own runtime.
bool is_in_cuda(const std::string& id) {
    const Path file = shared_data_folder() / "exercises" / id / "exercise.toml";
    const Exercise exercise = read_exercise_settings(read_file(file).value_or(""), file).exercise;
    return language_of(exercise.sources, exercise.flags) == Language::cuda;
}

/// Only what is installed on the PC already, so that no request can make an agent run other code.
std::vector<std::string> bundled_programs() {
    std::vector<std::string> programs;
    std::istringstream words(read_file(shared_data_folder() / "exercises" / "course.txt").value_or(""));
    for (std::string id; words >> id;) {
        if (is_in_cuda(id)) {
            programs.push_back(id);
        }
    }
    programs.emplace_back(api::psystem_demo);
    programs.emplace_back(api::random_demo);
    return programs;
}

class Overhead : public HubPart {
public:
    explicit Overhead(HubCore core) : core_(std::move(core)), measurements_(core_.store) {
        measurements_.end_all("The hub stopped meanwhile. Measure again.");
    }

    std::vector<PartRoute> routes() override {
        return {route_to<api::MeasureOverhead>(*this, Least::instructor),
                route_to<api::ListMeasurements>(*this, Least::instructor),
                route_to<api::GetErrand>(*this, Least::errand),
                route_to<api::ReportPair>(*this, Least::errand),
                route_to<api::GiveUpErrand>(*this, Least::errand)};
    }

    void tick() override {
        for (const Errands::Errand& errand : core_.errands.all()) {
            if (steady_now() - errand.heard > (errand.has_begun ? seconds_of_silence : seconds_to_begin)) {
                end(errand.id, errand.has_begun ? "The PC fell silent. See its agent's log."
                                                : "The PC's agent did not begin. See its log.");
                return;
            }
        }
    }

    Measurement handle(const api::MeasureOverhead& request, const Caller& caller) {
        const auto programs = bundled_programs();
        if (std::ranges::count(programs, request.program) == 0) {
            throw Failure(Cause::bad_input, "'" + plain_text(request.program, 80) +
                                                "' is not a bundled exercise or demo in CUDA. `warproom "
                                                "overhead --help` says which there are.");
        }
        require(request.repeats >= 1 && request.repeats <= api::most_repeats,
                "'repeats' must be from 1 to 30.");
        require_free_pc(core_.fleet.get(request.machine).machine);
        const ErrandRoute route{request.machine, choose_device(request, caller)};
        Measurement measurement;
        audited(core_.store, caller, "overhead.measure", [&] {
            measurement =
                measurements_.add(request.program, route.machine, route.device, time_now(), request.repeats);
            return measurement.program + " from " + measurement.machine;
        });
        core_.errands.add(number(measurement.id), caller.person->id, route);
        return measurement;
    }

    api::Measurements handle(const api::ListMeasurements&, const Caller&) {
        return {measurements_.newest(200), bundled_programs()};
    }

    Measurement handle(const api::GetErrand&, const Caller& caller) {
        return measurements_.measurement(MeasurementId{core_.errands.errand_of(caller).id});
    }

    api::Done handle(const api::ReportPair& request, const Caller& caller) {
        const MeasurementId id{core_.errands.errand_of(caller).id};
        TimedPair pair = request.pair;
        pair.forwarded_s -= latest_wait_s(caller);
        require(pair.direct_s > 0 && pair.forwarded_s > 0, "Both times of a pair must be above 0.");
        measurements_.add_pair(id, pair);
        if (const Measurement now = measurements_.measurement(id); std::ssize(now.pairs) >= now.repeats) {
            end(number(id), std::nullopt);
        }
        return {};
    }

    api::Done handle(const api::GiveUpErrand& request, const Caller& caller) {
        end(core_.errands.errand_of(caller).id, plain_text(request.reason, 600));
        return {};
    }

private:
    void require_free_pc(const Machine& pc) const {
        if (pc.kind != MachineKind::pc) {
            throw Failure(Cause::bad_input,
                          "The " + title(pc) + " is not a lab PC. Name one that runs an agent.");
        }
        if (!pc.online) {
            throw Failure(Cause::conflict, "The " + title(pc) + " is offline. Start it, or choose another.");
        }
        if (!core_.errands.all().empty()) {
            throw Failure(Cause::conflict,
                          "A measurement is running, and two would spoil each other. Wait for it.");
        }
    }

    DeviceId choose_device(const api::MeasureOverhead& request, const Caller& caller) {
        const Offer offer =
            core_.assignments.offer_for(*caller.person, request.machine, DevicePreference::automatic, true);
        if (offer.kind != DeviceKind::cuda) {
            throw Failure(Cause::no_device,
                          "Overhead is measured against running directly on a GPU, and you have only the CPU "
                          "device from that PC. Assign a GPU to it or to yourself.");
        }
        for (const OfferedDevice& offered : offer.devices) {
            if (request.device.value_or(offered.device.id) == offered.device.id) {
                return offered.device.id;
            }
        }
        throw Failure(Cause::unassigned,
                      "That device is not one that you may use from that PC now. You have " +
                          offer.description + ".");
    }

    /// Other people's runs are no part of the overhead. The wait for a worker is, and stays.
    double latest_wait_s(const Caller& caller) {
        const auto runs = core_.store.finished_runs({.person = caller.person->id, .last = 10});
        const auto latest = std::find_if(runs.rbegin(), runs.rend(),
                                         [](const Run& run) { return run.purpose == Purpose::measuring; });
        require(latest != runs.rend(), "Report a pair after its runs have ended.");
        return core_.store.testimony(latest->id).queue_s.value_or(0);
    }

    void end(std::int64_t id, const std::optional<std::string>& failure) {
        measurements_.end(MeasurementId{id}, failure);
        core_.errands.remove(id);
    }

    HubCore core_;
    MeasurementStore measurements_;
};

} // namespace

std::unique_ptr<HubPart> make_overhead(const HubCore& core) {
    return std::make_unique<Overhead>(core);
}

} // namespace warproom
