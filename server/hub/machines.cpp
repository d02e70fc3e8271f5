#include "server/hub/machines.hpp"

#include "core/lab/naming.hpp"
#include "core/protocol/names.hpp"
#include "core/protocol/secret.hpp"
#include "server/hub/clocks.hpp"

namespace warproom {
namespace {

constexpr double join_code_seconds = 7 * 24 * 3600;

} // namespace

api::Code Machines::handle(const api::MakeJoinCode& request, const Caller& caller) {
    const std::string secret = random_secret();
    audited(store_, caller, "machine.join-code", [&] {
        store_.add_join_code(secret, request.kind, time_now() + join_code_seconds);
        return to_string(request.kind);
    });
    return {format_invitation({address_, secret})};
}

api::Enrolment Machines::handle(const api::Enrol& request, const Caller& caller) {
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
    for (const Machine& machine : embedded_ ? fleet_.machines() : std::vector<Machine>()) {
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

} // namespace warproom
