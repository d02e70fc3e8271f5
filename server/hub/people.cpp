#include "server/hub/people.hpp"

#include "core/lab/naming.hpp"
#include "core/protocol/names.hpp"

namespace warproom {

Person People::handle(const api::AddPerson& request, const Caller& caller) {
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

Person People::handle(const api::ChangePerson& request, const Caller& caller) {
    const Person before = store_.person(request.id);
    const Person after{before.id, before.login, request.name.value_or(before.name),
                       request.role.value_or(before.role)};
    if (after.name == before.name && after.role == before.role) {
        return after;
    }
    if (request.name) {
        check_person_name(after.name);
    }
    audited(store_, caller, "person.set", [&] {
        std::string subject = after.login + ":";
        if (after.name != before.name) {
            store_.describe_person(after.id, {.name = after.name});
            subject += " named " + after.name;
        }
        if (after.role != before.role) {
            store_.change_role(after.id, after.role);
            // A student's code may still be on a sheet on their instructor's desk.
            if (before.role == Role::student) {
                store_.revoke_codes(after.id);
            }
            subject += " from " + to_string(before.role) + " to " + to_string(after.role);
        }
        return subject;
    });
    announce_(api::Change::lab);
    announce_(api::Change::runs); // they may now reach other people's
    return after;
}

api::Done People::handle(const api::RemovePerson& request, const Caller& caller) {
    const Person person = store_.person(request.id);
    audited(store_, caller, "person.remove", [&] {
        store_.remove_person(person.id);
        return person.login;
    });
    room_.see_out(person);
    announce_(api::Change::lab);
    announce_(api::Change::runs);
    return {};
}

api::AuditLog People::handle(const api::GetAuditLog& request, const Caller&) {
    if (request.last < 1 || request.last > 100'000) {
        throw Failure(Cause::bad_input, "The field 'last' must be from 1 to 100000.");
    }
    return {store_.audit_log(request.last)};
}

} // namespace warproom
