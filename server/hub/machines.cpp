#include "server/hub/machines.hpp"

#include "core/lab/naming.hpp"
#include "core/protocol/names.hpp"
#include "core/protocol/secret.hpp"
#include "core/store/slurm/slurm_store.hpp"
#include "server/hub/clocks.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr double join_code_seconds = 7 * 24 * 3600;
constexpr std::size_t largest_family = 2000;

void check_hardware(const Hardware& hardware) {
    const auto is_short = [](const std::string& text) { return text.size() <= 200; };
    if (hardware.cards.size() > 128 || !std::ranges::all_of(hardware.cards, is_short) ||
        !is_short(hardware.name) || hardware.folder.size() > 4096 || !is_short(hardware.board.value_or(""))) {
        throw Failure(
            Cause::bad_input,
            "The field 'hardware' may hold at most 128 cards, and no name or id of over 200 bytes.");
    }
}

std::string name_for_clone(const Hardware& hardware, const Machine& original) {
    try {
        check_machine_name(hardware.name);
        return hardware.name;
    } catch (const Failure&) {
        return original.name;
    }
}

} // namespace

api::Code Machines::handle(const api::MakeJoinCode& request, const Caller& caller) {
    const std::string secret = random_secret();
    audited(store_, caller, "machine.join-code", [&] {
        store_.add_join_code(secret, request.kind, time_now() + join_code_seconds);
        return to_string(request.kind);
    });
    announce_(api::Change::lab);
    return {format_invitation({address_, secret})};
}

api::JoinCodes Machines::handle(const api::ListJoinCodes&, const Caller&) {
    return {store_.join_codes(time_now())};
}

api::Done Machines::handle(const api::RevokeJoinCode& request, const Caller& caller) {
    const std::vector<api::JoinCode> codes = store_.join_codes(time_now());
    const auto found = std::ranges::find(codes, request.id, &api::JoinCode::id);
    const std::string id = std::to_string(number(request.id));
    if (found == codes.end()) {
        throw Failure(Cause::not_found, "There is no join code with the id " + id +
                                            ". `warproom machine join-codes` lists those that still work.");
    }
    audited(store_, caller, "machine.revoke-code", [&] {
        store_.revoke_join_code(request.id);
        return to_string(found->kind) + " code " + id;
    });
    announce_(api::Change::lab);
    return {};
}

/// A computer that was installed afresh gets its place back. The embedded lab is one machine, however often
/// its services have to enrol.
std::optional<EnrolledMachine> Machines::enrolled_before(const api::Enrol& request) const {
    for (const Machine& machine : fleet_.machines()) {
        const EnrolledMachine& known = fleet_.get(machine.id);
        const bool is_back = !machine.online && request.hardware && known.hardware &&
                             known.hardware->name == request.name &&
                             compare(*known.hardware, *request.hardware) == Likeness::same;
        if (machine.kind == request.kind && (embedded_ ? machine.name == request.name : is_back)) {
            return known;
        }
    }
    return std::nullopt;
}

api::Enrolment Machines::issue_token(const EnrolledMachine& enrolled) {
    const std::string token = random_secret();
    store_.add_token(token, {.machine = enrolled.machine.id}, time_now());
    return {enrolled.machine.id, enrolled.machine.name, token, enrolled.key};
}

api::Enrolment Machines::handle(const api::Enrol& request, const Caller& caller) {
    SlurmStore slurm(store_);
    const auto job = slurm.job_of_code(request.secret);
    const auto kind = job ? MachineKind::server : store_.join_code_kind(request.secret, time_now());
    if (!kind) {
        throw Failure(Cause::not_signed_in,
                      "This is not a join code of this hub, or it is incomplete, expired "
                      "or revoked. Ask your admin for a new one.");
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
    check_hardware(request.hardware.value_or(Hardware()));
    std::optional<EnrolledMachine> enrolled = job ? std::nullopt : enrolled_before(request);
    api::Enrolment enrolment;
    audited(store_, caller, "machine.enrol", [&] {
        if (!enrolled) {
            enrolled = store_.add_machine(request.name, *kind, random_key());
            enrolled->hardware = request.hardware;
            store_.save_identity(*enrolled);
        }
        job ? slurm.join(*job, enrolled->machine.id) : store_.count_join_code_use(request.secret);
        enrolment = issue_token(*enrolled);
        return to_string(*kind) + " " + enrolment.name;
    });
    fleet_.add(*enrolled);
    return enrolment;
}

MachineId Machines::add_clone(const EnrolledMachine& original, const Hardware& hardware,
                              const Caller& caller) {
    if (fleet_.family_of(original.machine.id, "", 0).size() >= largest_family) {
        throw Failure(Cause::forbidden,
                      "2000 machines come from this disk image, which is the limit. Ask your "
                      "admin to remove those that are gone, or for a join code.");
    }
    EnrolledMachine clone;
    audited(store_, caller, "machine.clone", [&] {
        const MachineKind kind = original.machine.kind;
        clone = store_.add_machine(name_for_clone(hardware, original.machine), kind, random_key());
        clone.family = original.family;
        clone.hardware = hardware;
        store_.save_identity(clone);
        return to_string(kind) + " " + clone.machine.name + ", from the disk image of " +
               original.machine.name;
    });
    fleet_.add(clone);
    return clone.machine.id;
}

void Machines::save_identity(const EnrolledMachine& enrolled) {
    const EnrolledMachine& before = fleet_.get(enrolled.machine.id);
    if (before.hardware != enrolled.hardware || before.borrower != enrolled.borrower) {
        store_.save_identity(enrolled);
        fleet_.update_identity(enrolled);
    }
}

api::CheckedIn Machines::handle(const api::CheckIn& request, const Caller& caller) {
    check_hardware(request.hardware);
    if (request.instance.empty() || plain_text(request.instance, 200) != request.instance) {
        throw Failure(Cause::bad_input, "The field 'instance' must be one line of 1 to 200 bytes.");
    }
    using Verdict = Recognition::Verdict;
    auto [verdict, id] =
        embedded_
            ? Recognition{Verdict::same, *caller.machine}
            : recognise(request.hardware, fleet_.family_of(*caller.machine, request.instance, request.age_s));
    if (verdict == Verdict::wait) {
        throw Failure(Cause::conflict, title(fleet_.get(id).machine) +
                                           " was online a moment ago. The hub is waiting to see whether this "
                                           "is that machine, restarted, or a clone of it.");
    }
    if (verdict == Verdict::clone) {
        id = add_clone(fleet_.get(*caller.machine), request.hardware, caller);
    }
    EnrolledMachine enrolled = fleet_.get(id);
    if (verdict == Verdict::borrows) {
        enrolled.borrower = request.hardware;
    } else {
        // So no card was replaced after all: there are two computers.
        if (const auto borrower = std::exchange(enrolled.borrower, std::nullopt); borrower && !embedded_) {
            add_clone(enrolled, *borrower, caller);
        }
        enrolled.hardware = request.hardware;
    }
    save_identity(enrolled);
    const auto enrolment = id != caller.machine ? std::optional(issue_token(enrolled)) : std::nullopt;
    fleet_.hand_to(id, request.instance);
    return {time_now(), enrolled.machine.name, enrolment};
}

Machine Machines::handle(const api::RenameMachine& request, const Caller& caller) {
    const Machine& machine = fleet_.get(request.id).machine;
    check_machine_name(request.name);
    if (request.name != machine.name) {
        audited(store_, caller, "machine.rename", [&] {
            store_.rename_machine(machine.id, request.name);
            return to_string(machine.kind) + " " + machine.name + " to " + request.name;
        });
        fleet_.rename(machine.id, request.name);
        announce_(api::Change::runs);
    }
    return machine;
}

api::Done Machines::handle(const api::RemoveMachine& request, const Caller& caller) {
    const Machine& machine = fleet_.get(request.id).machine;
    if (embedded_) {
        throw Failure(Cause::conflict, "The embedded lab is this machine alone, and cannot do without it. "
                                       "`warproom stop` stops the lab.");
    }
    audited(store_, caller, "machine.remove", [&] {
        store_.remove_machine(machine.id);
        return to_string(machine.kind) + " " + machine.name;
    });
    fleet_.remove(machine.id);
    return {};
}

} // namespace warproom
