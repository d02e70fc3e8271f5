// People, and the log of their administrative acts.

#include "core/store/database.hpp"
#include "core/store/store.hpp"

namespace warproom {

Person Store::add_person(const std::string& login, const std::string& name, Role role) {
    if (const auto taken = database_->one<std::string>("SELECT login FROM people WHERE login = ?", login)) {
        throw Failure(Cause::conflict,
                      "There is already a person with the login '" + *taken + "'. Choose another.");
    }
    Person person{.login = login, .name = name, .role = role};
    atomically([&] {
        person.id = *database_->one<PersonId>(
            "INSERT INTO people (login, name, role) VALUES (?, ?, ?) RETURNING id", login, name, role);
    });
    return person;
}

std::vector<Person> Store::people() {
    return database_->all<Person>("SELECT id, login, name, role FROM people ORDER BY id");
}

Person Store::person(PersonId id) {
    if (auto found = database_->one<Person>("SELECT id, login, name, role FROM people WHERE id = ?", id)) {
        return *found;
    }
    throw Failure(Cause::not_found, "There is no person with the id " + std::to_string(number(id)) + ".");
}

std::optional<Person> Store::find_person(const std::string& login) {
    return database_->one<Person>("SELECT id, login, name, role FROM people WHERE login = ?", login);
}

std::vector<KnownPerson> Store::known_people() {
    return database_->all<KnownPerson>("SELECT id, login, name, role, email, student_id FROM people");
}

void Store::describe_person(PersonId id, const RosterEntry& entry) {
    atomically([&] {
        database_->run("UPDATE people SET name = coalesce(?, name), email = coalesce(?, email), "
                       "student_id = coalesce(?, student_id) WHERE id = ?",
                       entry.name, entry.email, entry.student_id, id);
    });
}

void Store::add_audit_entry(const AuditEntry& entry) {
    atomically([&] { database_->run("INSERT INTO audit_log VALUES (NULL, ?, ?, ?, ?, ?)", entry); });
}

std::vector<AuditEntry> Store::audit_log(int last) {
    return database_->all<AuditEntry>("SELECT time, person, address, action, subject FROM "
                                      "(SELECT * FROM audit_log ORDER BY id DESC LIMIT ?) ORDER BY id",
                                      last);
}

} // namespace warproom
