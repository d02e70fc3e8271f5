#include "server/hub/hub.hpp"

#include "core/lab/naming.hpp"
#include "core/protocol/secret.hpp"
#include "core/protocol/voucher.hpp"
#include "core/statistics/usage_series.hpp"
#include "server/hub/addresses.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr double day = 24 * 3600;
constexpr double join_code_seconds = 7 * day;
constexpr double sign_in_code_seconds = 14 * day;
// Any graph that reaches further back has steps of over a minute, so thinning leaves no gaps in it.
constexpr double fine_sample_seconds = 2 * day;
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

void keep_own(api::Lab& lab, const Person& person) {
    lab.people = {person};
    std::erase_if(lab.assignments,
                  [&](const Assignment& assignment) { return assignment.person != person.id; });
    std::erase_if(lab.running, [&](const Run& run) { return run.person != person.login; });
    for (Machine& machine : lab.machines) {
        if (machine.seated != person.login) {
            machine.seated.reset();
        }
    }
}

} // namespace

// The embedded node ends with its hub, and comes back on another port.
Hub::Hub(Store& store, HubSettings settings, const Announce& announce)
    : store_(store), settings_(std::move(settings)), announce_(announce),
      fleet_(store, announce, !settings_.embedded), runs_(store, announce) {}

void Hub::identify(const std::string& token, Caller& caller) {
    const auto holder = store_.token_holder(token);
    if (!holder) {
        throw Failure(Cause::not_signed_in,
                      token.empty()
                          ? "You are not signed in. Use `warproom login CODE` with a code from your admin; "
                            "other programs send the header 'Authorization: Bearer TOKEN'."
                          : "The hub does not know this token. Ask your admin for a new code, and sign in "
                            "or enrol again with it.");
    }
    caller.machine = holder->machine;
    if (holder->person) {
        caller.person = store_.person(*holder->person);
    }
}

void Hub::tick() noexcept {
    fleet_.notice_silence();
    if (steady_now() < next_tick_) {
        return;
    }
    try {
        runs_.give_up_lost_runs(fleet_);
        if (steady_now() >= next_thinning_) {
            store_.thin_samples(time_now() - fine_sample_seconds);
            next_thinning_ = steady_now() + 3600;
        }
    } catch (const std::exception& failure) {
        log_warning(failure.what());
        next_tick_ = steady_now() + 30;
    }
}

api::Identity Hub::handle(const api::WhoAmI&, const Caller& caller) const {
    return {*caller.person, WARPROOM_VERSION, settings_.embedded, time_now()};
}

api::Lab Hub::handle(const api::GetLab&, const Caller& caller) {
    api::Lab lab{store_.people(),      fleet_.machines(), devices_now(), store_.pools(),
                 store_.assignments(), runs_.running(),   time_now()};
    if (caller.person->role == Role::student) {
        keep_own(lab, *caller.person);
    }
    return lab;
}

Person Hub::handle(const api::AddPerson& request, const Caller&) {
    const std::string& name = request.name.empty() ? request.login : request.name;
    check_login(request.login);
    check_person_name(name);
    Person person = store_.add_person(request.login, name, request.role);
    announce_(api::Change::lab);
    return person;
}

api::Code Hub::handle(const api::MakeSignInCode& request, const Caller&) {
    const std::string secret = random_secret();
    store_.add_sign_in_code(secret, store_.person(request.id).id, time_now() + sign_in_code_seconds);
    return {format_invitation({settings_.address, secret})};
}

api::SignedIn Hub::handle(const api::SignIn& request, const Caller&) {
    if (store_.join_code_kind(request.secret, time_now())) {
        throw Failure(Cause::not_signed_in, "This code enrols a machine. Ask your admin for a sign-in code.");
    }
    api::SignedIn signed_in{.token = random_secret()};
    store_.atomically([&] {
        const auto person = store_.spend_sign_in_code(request.secret, time_now());
        if (!person) {
            throw Failure(Cause::not_signed_in,
                          "This sign-in code is incomplete, expired or already used: each "
                          "works once. Ask your admin for a new one.");
        }
        signed_in.person = store_.person(*person);
        store_.add_token(signed_in.token, {.person = person}, time_now());
    });
    log_info("'" + signed_in.person.login + "' has signed in.");
    return signed_in;
}

api::Code Hub::handle(const api::MakeJoinCode& request, const Caller&) {
    const std::string secret = random_secret();
    store_.add_join_code(secret, request.kind, time_now() + join_code_seconds);
    return {format_invitation({settings_.address, secret})};
}

api::Enrolment Hub::handle(const api::Enrol& request, const Caller&) {
    const auto kind = store_.join_code_kind(request.secret, time_now());
    if (!kind) {
        throw Failure(Cause::not_signed_in, "This is not a join code of this hub, or it is incomplete or has "
                                            "expired. Ask your admin for a new one.");
    }
    if (kind != request.kind) {
        throw Failure(Cause::forbidden,
                      kind == MachineKind::pc
                          ? "This join code is for lab PCs (`warproom agent`). Ask your admin for "
                            "one for a GPU server."
                          : "This join code is for GPU servers (`warproom node`). Ask your admin "
                            "for one for a lab PC.");
    }
    check_machine_name(request.name);
    std::optional<EnrolledMachine> enrolled;
    // The embedded lab is one machine, however often its services have to enrol.
    for (const Machine& machine : settings_.embedded ? fleet_.machines() : std::vector<Machine>()) {
        if (machine.kind == kind && machine.name == request.name) {
            enrolled = *fleet_.find(machine.id);
        }
    }
    const std::string token = random_secret();
    store_.atomically([&] {
        if (!enrolled) {
            enrolled = store_.add_machine(request.name, *kind, random_key());
        }
        store_.add_token(token, {.machine = enrolled->machine.id}, time_now());
    });
    fleet_.add(*enrolled);
    return {enrolled->machine.id, enrolled->machine.name, token, enrolled->key};
}

api::HubTime Hub::handle(const api::Heartbeat& request, const Caller& caller) {
    const std::vector<DeviceId> added = fleet_.hear(*caller.machine, request, caller.peer_address);
    if (settings_.embedded && !added.empty()) {
        share_locally(added);
    }
    if (!request.leaving) {
        runs_.hear(*caller.machine, request.runs);
    }
    return {time_now()};
}

void Hub::share_locally(const std::vector<DeviceId>& devices) {
    Pool local{.name = "local", .devices = devices};
    for (const Pool& pool : store_.pools()) {
        if (pool.name == local.name) {
            local.devices.insert(local.devices.end(), pool.devices.begin(), pool.devices.end());
        }
    }
    const PersonId owner = store_.people().at(0).id;
    store_.atomically([&] {
        local = store_.save_pool(local.name, local.devices);
        if (!store_.assignment_of(owner)) {
            store_.assign({.person = owner, .pool = local.id});
        }
    });
}

Pool Hub::handle(const api::SavePool& request, const Caller&) {
    check_pool_name(request.name);
    Pool pool = store_.save_pool(request.name, request.devices);
    announce_(api::Change::lab);
    return pool;
}

api::Done Hub::handle(const api::RemovePool& request, const Caller&) {
    store_.remove_pool(request.id);
    announce_(api::Change::lab);
    return {};
}

Assignment Hub::handle(const api::Assign& request, const Caller&) {
    require(request.person.has_value() != request.machine.has_value(),
            "Give exactly one of 'person' and 'machine'.");
    require(request.pool.has_value() != request.device.has_value(),
            "Give exactly one of 'pool' and 'device'.");
    const EnrolledMachine* holder = request.machine ? fleet_.find(*request.machine) : nullptr;
    if (holder != nullptr && holder->machine.kind == MachineKind::server) {
        throw Failure(Cause::bad_input, "'" + holder->machine.name +
                                            "' is a GPU server. Assign devices to a lab PC or to a person.");
    }
    const Assignment assignment =
        store_.assign({{}, request.person, request.machine, request.pool, request.device});
    announce_(api::Change::lab);
    return assignment;
}

api::Done Hub::handle(const api::Unassign& request, const Caller&) {
    store_.unassign(request.id);
    announce_(api::Change::lab);
    return {};
}

std::vector<Device> Hub::devices_now() const {
    std::vector<Device> devices = fleet_.devices();
    runs_.count_running(devices);
    return devices;
}

std::optional<MachineId> Hub::vouched_machine(const std::optional<std::string>& voucher,
                                              Timestamp now) const {
    const auto key_of = [this](MachineId id) {
        const EnrolledMachine* pc = fleet_.find(id);
        return pc != nullptr && pc->machine.kind == MachineKind::pc ? std::optional(pc->key) : std::nullopt;
    };
    return voucher ? std::optional(open_voucher(*voucher, key_of, now).machine) : std::nullopt;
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
        offer_for(*caller.person, vouched_machine(request.voucher, time_now()), request.device);
    return {offer.kind, offer.architectures, offer.description};
}

Admission Hub::handle(const api::StartRun& request, const Caller& caller) {
    NewRun run = new_run(*caller.person, request.program, request.age_s);
    run.machine = vouched_machine(request.voucher, time_now());
    const Offer offer = offer_for(*caller.person, run.machine, request.device);
    const Device& device = least_busy(offer);
    run.device = device.id;
    run.ticket_expires = time_now() + settings_.ticket_seconds;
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
    run.machine = vouched_machine(request.voucher, 0);
    run.key = request.key;
    runs_.record(run, request.report);
    return {};
}

api::Runs Hub::handle(const api::ListRuns& request, const Caller& caller) {
    require(request.last.value_or(0) >= 0, "The field 'last' cannot be negative.");
    const bool own_only = caller.person->role == Role::student;
    return {store_.finished_runs(
        {own_only ? std::optional(caller.person->id) : std::nullopt, request.since, request.last})};
}

api::Utilisation Hub::handle(const api::GetUtilisation& request, const Caller&) {
    require(request.last_s >= 1 && request.last_s <= 3660 * day,
            "The field 'last_s' must be from 1 s to ten years.");
    require(request.points >= 1 && request.points <= most_points,
            "The field 'points' must be from 1 to 2000.");
    api::Utilisation usage = plan_steps(time_now(), request.last_s, request.points);
    for (const Device& device : fleet_.devices()) {
        usage.series.push_back(
            {device.id, device.label, store_.usage(device.id, usage.from, usage.to, usage.step_s)});
    }
    return usage;
}

} // namespace warproom
