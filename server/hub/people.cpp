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

api::AuditLog People::handle(const api::GetAuditLog& request, const Caller&) {
    if (request.last < 1 || request.last > 100'000) {
        throw Failure(Cause::bad_input, "The field 'last' must be from 1 to 100000.");
    }
    return {store_.audit_log(request.last)};
}

} // namespace warproom
