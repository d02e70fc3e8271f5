#include "core/lab/naming.hpp"
#include "core/statistics/usage_series.hpp"
#include "server/hub/addresses.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/hub.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr double day = 24 * 3600;
constexpr int most_points = 2000;

void require(bool holds, const char* complaint) {
    if (!holds) {
        throw Failure(Cause::bad_input, complaint);
    }
}

NewRun new_run(const Person& person, const std::string& program, double age_s) {
    require(!program.empty(), "The field 'program' must name the program.");
    // A launcher whose clock was set back must not lose its run over it.
    const Timestamp now = time_now();
    return {.person = person.id,
            .program = plain_text(program, 255),
            .started = now - std::clamp(age_s, 0.0, now)};
}

} // namespace

std::vector<Device> Hub::devices_now() const {
    std::vector<Device> devices = fleet_.devices();
    runs_.count_running(devices);
    return devices;
}

Offer Hub::offer_for(const Person& person, std::optional<MachineId> machine, DevicePreference preference) {
    Requester requester{.login = person.login, .of_person = store_.assignment_of(person.id)};
    if (machine) {
        fleet_.seat(*machine, person.login);
        requester.machine = fleet_.find(*machine)->machine.name;
        requester.of_machine = store_.assignment_of(*machine);
    }
    return make_offer(requester, preference, store_.pools(), devices_now());
}

api::BuildTarget Hub::handle(const api::GetBuildTarget& request, const Caller& caller) {
    const Offer offer =
        offer_for(*caller.person, fleet_.vouched_pc(request.voucher, time_now()), request.device);
    return {offer.kind, offer.architectures, offer.description,
            room_.handle(api::ListMessages{}, caller).messages};
}

Admission Hub::handle(const api::StartRun& request, const Caller& caller) {
    NewRun run = new_run(*caller.person, request.program, request.age_s);
    run.machine = fleet_.vouched_pc(request.voucher, time_now());
    const Offer offer = offer_for(*caller.person, run.machine, request.device);
    const Device& device = least_busy(offer);
    run.device = device.id;
    run.ticket_expires = std::max(time_now(), fleet_.time_at(device.machine)) + settings_.ticket_seconds;
    const RunId id = runs_.start(run, device.machine);

    const EnrolledMachine& server = *fleet_.find(device.machine);
    const std::string ticket =
        seal_ticket({id, run.person, device.description.key, *run.ticket_expires}, server.key);
    // A node that the hub hears over loopback is on the hub's machine, wherever the caller finds that.
    const bool beside_hub = is_loopback(server.machine.address) && !is_loopback(caller.peer_address);
    return {id,
            beside_hub ? caller.local_address : server.machine.address,
            server.port.value_or(0),
            device.label,
            ticket,
            derive_run_key(ticket, server.key)};
}

api::Done Hub::handle(const api::ReportRun& request, const Caller& caller) {
    const auto person = caller.person ? std::optional(caller.person->id) : std::nullopt;
    runs_.report(request.id, {person, caller.machine}, request.report);
    return {};
}

api::Done Hub::handle(const api::RecordRun& request, const Caller& caller) {
    require(!request.key.empty() && request.key.size() <= 200, "The field 'key' must hold 1 to 200 bytes.");
    NewRun run = new_run(*caller.person, request.program, request.age_s);
    // The record may have waited days for the hub, and its voucher grants nothing, so it cannot expire.
    run.machine = fleet_.vouched_pc(request.voucher, 0);
    run.key = request.key;
    runs_.record(run, request.report);
    return {};
}

api::Runs Hub::handle(const api::ListRuns& request, const Caller& caller) {
    require(request.last.value_or(0) >= 0, "The field 'last' cannot be negative.");
    RunFilter filter{.since = request.since, .last = request.last};
    if (!caller.is_admin()) {
        (caller.person->role == Role::student ? filter.person : filter.instructor) = caller.person->id;
    }
    return {store_.finished_runs(filter)};
}

api::Utilisation Hub::handle(const api::GetUtilisation& request, const Caller&) {
    require(request.last_s >= 1 && request.last_s <= 3660 * day,
            "The field 'last_s' must be from 1 s to ten years.");
    require(request.points >= 1 && request.points <= most_points,
            "The field 'points' must be from 1 to 2000.");
    fleet_.save();
    api::Utilisation usage = plan_steps(time_now(), request.last_s, request.points);
    for (const Device& device : fleet_.devices()) {
        usage.series.push_back(
            {device.id, device.label, store_.usage(device.id, usage.from, usage.to, usage.step_s)});
    }
    return usage;
}

} // namespace warproom
