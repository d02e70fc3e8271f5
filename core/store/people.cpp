// People, and the log of their administrative acts.

#include "core/store/database.hpp"
#include "core/store/upkeep/term_store.hpp"

namespace warproom {

Person Store::add_person(const std::string& login, const std::string& name, Role role) {
    if (const auto taken = find_person(login)) {
        const auto term = TermStore(*this).term_of(taken->id);
        throw Failure(Cause::conflict, "There is already a person with the login '" + taken->login + "'" +
                                           (term ? ", who left with the term '" + *term +
                                                       "'. Bring them back with `warproom term recall " +
                                                       taken->login + "`, or choose another."
                                                 : ". Choose another."));
    }
    Person person{.login = login, .name = name, .role = role};
    atomically([&] {
        // No login has a space, so this one is free.
        database_->run("UPDATE people SET login = login || ' (removed ' || id || ')' WHERE login = ?", login);
        person.id = *database_->one<PersonId>(
            "INSERT INTO people (login, name, role) VALUES (?, ?, ?) RETURNING id", login, name, role);
    });
    return person;
}

std::vector<Person> Store::people() {
    return database_->all<Person>("SELECT id, login, name, role FROM people WHERE NOT removed "
                                  "AND id NOT IN (SELECT person FROM archived_people) ORDER BY id");
}

Person Store::person(PersonId id) {
    if (auto found = database_->one<Person>(
            "SELECT id, login, name, role FROM people WHERE id = ? AND NOT removed", id)) {
        return *found;
    }
    throw Failure(Cause::not_found, "There is no person with the id " + std::to_string(number(id)) + ".");
}

std::optional<Person> Store::find_person(const std::string& login) {
    return database_->one<Person>("SELECT id, login, name, role FROM people WHERE login = ? AND NOT removed",
                                  login);
}

std::vector<KnownPerson> Store::known_people() {
    return database_->all<KnownPerson>(
        "SELECT id, login, name, role, email, student_id FROM people WHERE NOT removed");
}

void Store::describe_person(PersonId id, const RosterEntry& entry) {
    atomically([&] {
        database_->run("UPDATE people SET name = coalesce(?, name), email = coalesce(?, email), "
                       "student_id = coalesce(?, student_id) WHERE id = ?",
                       entry.name, entry.email, entry.student_id, id);
    });
}

void Store::change_role(PersonId id, Role role) {
    const auto other_admin = database_->one<PersonId>(
        "SELECT id FROM people WHERE role = 'admin' AND id <> ? ORDER BY id LIMIT 1", id);
    const Person before = person(id);
    if (before.role == Role::admin && role != Role::admin && !other_admin) {
        throw Failure(Cause::conflict,
                      "'" + before.login + "' is the lab's last admin. Make someone else an admin first.");
    }
    atomically([&] {
        database_->run("UPDATE people SET role = ? WHERE id = ?", role, id);
        if (role != Role::admin && other_admin) {
            database_->run("UPDATE tokens SET person = ? WHERE person = ? AND expires IS NULL", other_admin,
                           id);
        }
        if (role == Role::student) {
            database_->run("DELETE FROM course_instructors WHERE person = ?", id);
        }
    });
}

void Store::remove_person(PersonId id) {
    atomically([&] {
        change_role(id, Role::student);
        revoke_access(id);
        for (const char* sql :
             {"DELETE FROM course_students WHERE person = ?", "DELETE FROM entrusted WHERE person = ?",
              "DELETE FROM assignments WHERE person = ?", "DELETE FROM hands WHERE person = ?",
              "UPDATE assignments SET instructor = NULL WHERE instructor = ?",
              "DELETE FROM deliveries WHERE person = ?"}) {
            database_->run(sql, id);
        }
        database_->run("UPDATE people SET removed = 1, name = '', password = NULL, email = NULL, "
                       "student_id = NULL WHERE id = ?",
                       id);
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
