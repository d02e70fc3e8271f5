// People, and the tokens and codes by which people and machines are known.

#include "core/protocol/secret.hpp"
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

// A secret is 128 random bits, not a password, so a quick hash is enough.

void Store::add_token(const std::string& token, const TokenHolder& holder, Timestamp now) {
    atomically(
        [&] { database_->run("INSERT INTO tokens VALUES (?, ?, ?, ?)", sha256_hex(token), holder, now); });
}

std::optional<TokenHolder> Store::token_holder(const std::string& token) {
    return database_->one<TokenHolder>("SELECT person, machine FROM tokens WHERE hash = ?",
                                       sha256_hex(token));
}

void Store::add_sign_in_code(const std::string& secret, PersonId person, Timestamp expires) {
    atomically([&] {
        database_->run("REPLACE INTO sign_in_codes VALUES (?, ?, ?)", sha256_hex(secret), person, expires);
    });
}

std::optional<PersonId> Store::spend_sign_in_code(const std::string& secret, Timestamp now) {
    return database_->one<PersonId>(
        "DELETE FROM sign_in_codes WHERE hash = ? AND expires >= ? RETURNING person", sha256_hex(secret),
        now);
}

void Store::add_join_code(const std::string& secret, MachineKind kind, Timestamp expires) {
    atomically([&] {
        database_->run("INSERT INTO join_codes VALUES (?, ?, ?)", sha256_hex(secret), kind, expires);
    });
}

std::optional<MachineKind> Store::join_code_kind(const std::string& secret, Timestamp now) {
    return database_->one<MachineKind>("SELECT kind FROM join_codes WHERE hash = ? AND expires >= ?",
                                       sha256_hex(secret), now);
}

} // namespace warproom
