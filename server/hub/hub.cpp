#include "server/hub/hub.hpp"

#include "core/lab/naming.hpp"
#include "core/protocol/names.hpp"
#include "core/protocol/secret.hpp"
#include "core/statistics/usage_series.hpp"
#include "server/hub/addresses.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <algorithm>
#include <set>

namespace warproom {
namespace {

constexpr double day = 24 * 3600;
constexpr double join_code_seconds = 7 * day;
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

/// Leaves what concerns `lab.people`. Lab PCs belong to no course, so every instructor sees their
/// assignments.
void keep_within_reach(api::Lab& lab, Role role) {
    std::set<PersonId> ids;
    std::set<std::string> logins;
    for (const Person& person : lab.people) {
        ids.insert(person.id);
        logins.insert(person.login);
    }
    std::erase_if(lab.assignments, [&](const Assignment& assignment) {
        return assignment.person ? !ids.contains(*assignment.person) : role == Role::student;
    });
    std::erase_if(lab.running, [&](const Run& run) { return !logins.contains(run.person); });
    for (Machine& machine : lab.machines) {
        if (machine.seated && !logins.contains(*machine.seated)) {
            machine.seated.reset();
        }
    }
}

template <class Record, class Id>
std::string name_of(const std::vector<Record>& records, Id id, std::string Record::* field) {
    const auto found = std::ranges::find(records, id, &Record::id);
    return found != records.end() ? (*found).*field : std::string();
}

} // namespace

// The embedded node ends with its hub, and comes back on another port.
Hub::Hub(Store& store, HubSettings settings, const HubOutlets& outlets)
    : store_(store), settings_(std::move(settings)), announce_(outlets.announce),
      fleet_(store, announce_, !settings_.embedded),
      runs_(store, announce_,
            [&store, tell = outlets.announce_to](PersonId owner) {
                tell(api::Change::runs, store.people_who_reach(owner));
            }),
      courses_(store, announce_), accounts_(store, fleet_, settings_.address, outlets.post) {}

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
    return {*caller.person, WARPROOM_VERSION, settings_.embedded, time_now(),
            store_.password_hash(caller.person->id).has_value()};
}

api::Lab Hub::handle(const api::GetLab&, const Caller& caller) {
    api::Lab lab{people_in_reach(store_, caller),
                 fleet_.machines(),
                 devices_now(),
                 store_.pools(),
                 store_.assignments(),
                 runs_.running(),
                 time_now()};
    if (!caller.is_admin()) {
        keep_within_reach(lab, caller.person->role);
    }
    return lab;
}

Person Hub::handle(const api::AddPerson& request, const Caller& caller) {
    const std::string& name = request.name.empty() ? request.login : request.name;
    check_login(request.login);
    check_person_name(name);
    Person person;
    audited(store_, caller, "person.add", [&] {
        person = store_.add_person(request.login, name, request.role);
        return person.login + " as " + to_string(person.role);
    });
    announce_(api::Change::lab);
    return person;
}

api::AuditLog Hub::handle(const api::GetAuditLog& request, const Caller&) {
    require(request.last >= 1 && request.last <= 100'000, "The field 'last' must be from 1 to 100000.");
    return {store_.audit_log(request.last)};
}

api::Code Hub::handle(const api::MakeJoinCode& request, const Caller& caller) {
    const std::string secret = random_secret();
    audited(store_, caller, "machine.join-code", [&] {
        store_.add_join_code(secret, request.kind, time_now() + join_code_seconds);
        return to_string(request.kind);
    });
    return {format_invitation({settings_.address, secret})};
}

api::Enrolment Hub::handle(const api::Enrol& request, const Caller& caller) {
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
    audited(store_, caller, "machine.enrol", [&] {
        if (!enrolled) {
            enrolled = store_.add_machine(request.name, *kind, random_key());
        }
        store_.add_token(token, {.machine = enrolled->machine.id}, time_now());
        return to_string(*kind) + " " + enrolled->machine.name;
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

Pool Hub::handle(const api::SavePool& request, const Caller& caller) {
    check_pool_name(request.name);
    Pool pool;
    audited(store_, caller, "pool.set", [&] {
        pool = store_.save_pool(request.name, request.devices);
        std::string subject = pool.name + ":";
        for (const DeviceId device : pool.devices) {
            subject += " " + name_of(fleet_.devices(), device, &Device::label);
        }
        return subject;
    });
    announce_(api::Change::lab);
    return pool;
}

api::Done Hub::handle(const api::RemovePool& request, const Caller& caller) {
    audited(store_, caller, "pool.remove", [&] {
        std::string name = name_of(store_.pools(), request.id, &Pool::name);
        store_.remove_pool(request.id);
        return name;
    });
    announce_(api::Change::lab);
    return {};
}

std::string Hub::describe(const Assignment& assignment) {
    return (assignment.person ? "person " + store_.person(*assignment.person).login
                              : "machine " + fleet_.find(*assignment.machine)->machine.name) +
           (assignment.pool ? ": pool " + name_of(store_.pools(), *assignment.pool, &Pool::name)
                            : ": device " + name_of(fleet_.devices(), *assignment.device, &Device::label));
}

Assignment Hub::handle(const api::Assign& request, const Caller& caller) {
    require(request.person.has_value() != request.machine.has_value(),
            "Give exactly one of 'person' and 'machine'.");
    require(request.pool.has_value() != request.device.has_value(),
            "Give exactly one of 'pool' and 'device'.");
    const EnrolledMachine* holder = request.machine ? fleet_.find(*request.machine) : nullptr;
    if (holder != nullptr && holder->machine.kind == MachineKind::server) {
        throw Failure(Cause::bad_input, "'" + holder->machine.name +
                                            "' is a GPU server. Assign devices to a lab PC or to a person.");
    }
    if (request.person) {
        person_in_reach(store_, caller, *request.person);
    }
    Assignment assignment;
    audited(store_, caller, "assign", [&] {
        assignment = store_.assign({{}, request.person, request.machine, request.pool, request.device});
        return describe(assignment);
    });
    announce_(api::Change::lab);
    return assignment;
}

api::Done Hub::handle(const api::Unassign& request, const Caller& caller) {
    const std::vector<Assignment> reached = handle(api::GetLab{}, caller).assignments;
    const auto found = std::ranges::find(reached, request.id, &Assignment::id);
    if (found == reached.end()) {
        throw Failure(Cause::not_found, "There is no assignment with the id " +
                                            std::to_string(number(request.id)) +
                                            ". `warproom assign list` shows those within your reach.");
    }
    audited(store_, caller, "assign.remove", [&] {
        store_.unassign(request.id);
        return describe(*found);
    });
    announce_(api::Change::lab);
    return {};
}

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
    return {offer.kind, offer.architectures, offer.description};
}

Admission Hub::handle(const api::StartRun& request, const Caller& caller) {
    NewRun run = new_run(*caller.person, request.program, request.age_s);
    run.machine = fleet_.vouched_pc(request.voucher, time_now());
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
    api::Utilisation usage = plan_steps(time_now(), request.last_s, request.points);
    for (const Device& device : fleet_.devices()) {
        usage.series.push_back(
            {device.id, device.label, store_.usage(device.id, usage.from, usage.to, usage.step_s)});
    }
    return usage;
}

} // namespace warproom
