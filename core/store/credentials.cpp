// Passwords, and the tokens and codes by which people and machines are known. Tokens and codes are random,
// not chosen, so a quick hash is enough for them.

#include "core/protocol/secret.hpp"
#include "core/store/database.hpp"
#include "core/store/store.hpp"

namespace warproom {
namespace {

/// A first code is short; with its person in the hash, a stolen file yields one code for each search at most.
std::string first_code_hash(PersonId person, const std::string& code) {
    return sha256_hex(std::to_string(number(person)) + ":" + code);
}

} // namespace

void Store::add_token(const std::string& token, const TokenHolder& holder, Timestamp now,
                      std::optional<Timestamp> expires) {
    atomically([&] {
        database_->run("DELETE FROM tokens WHERE person = ? AND expires < ?", holder.person, now);
        // A PC that is wiped at each start gets a token at each. Its first may be in a disk image, and stays.
        database_->run("DELETE FROM tokens WHERE machine = ?1 AND rowid NOT IN ("
                       "SELECT min(rowid) FROM tokens WHERE machine = ?1 UNION SELECT * FROM ("
                       "SELECT rowid FROM tokens WHERE machine = ?1 ORDER BY rowid DESC LIMIT 20))",
                       holder.machine);
        database_->run("INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", sha256_hex(token), holder, now, expires);
    });
}

std::optional<TokenHolder> Store::token_holder(const std::string& token, Timestamp now) {
    return database_->one<TokenHolder>(
        "SELECT person, machine FROM tokens WHERE hash = ? AND (expires IS NULL OR expires >= ?)",
        sha256_hex(token), now);
}

void Store::make_home_token(const std::string& token) {
    atomically([&] {
        const std::string hash = sha256_hex(token);
        database_->run("DELETE FROM tokens WHERE person IS NOT NULL AND expires IS NULL AND hash <> ?", hash);
        database_->run("UPDATE tokens SET expires = NULL WHERE hash = ? AND expires IS NOT NULL", hash);
    });
}

bool Store::revoke_token(const std::string& token) {
    int revoked = 0;
    atomically([&] {
        revoked =
            database_->run("DELETE FROM tokens WHERE hash = ? AND expires IS NOT NULL", sha256_hex(token));
    });
    return revoked > 0;
}

void Store::revoke_access(PersonId person, const std::string& kept_token) {
    atomically([&] {
        database_->run("DELETE FROM tokens WHERE person = ? AND expires IS NOT NULL AND hash <> ?", person,
                       sha256_hex(kept_token));
        revoke_codes(person);
    });
}

void Store::revoke_codes(PersonId person) {
    atomically([&] {
        database_->run("DELETE FROM sign_in_codes WHERE person = ?", person);
        database_->run("DELETE FROM first_codes WHERE person = ?", person);
    });
}

std::optional<std::string> Store::password_hash(PersonId person) {
    return database_->one<std::string>("SELECT password FROM people WHERE id = ? AND password IS NOT NULL",
                                       person);
}

void Store::save_password_hash(PersonId person, const std::optional<std::string>& hash) {
    atomically([&] { database_->run("UPDATE people SET password = ? WHERE id = ?", hash, person); });
}

void Store::add_first_code(const std::string& code, PersonId person, Timestamp expires) {
    atomically([&] {
        database_->run("REPLACE INTO first_codes VALUES (?, ?, ?)", person, first_code_hash(person, code),
                       expires);
    });
}

bool Store::has_first_code(PersonId person, Timestamp now) {
    return database_->one<int>("SELECT 1 FROM first_codes WHERE person = ? AND expires >= ?", person, now)
        .has_value();
}

bool Store::spend_first_code(const std::string& code, PersonId person, Timestamp now) {
    return database_->run("DELETE FROM first_codes WHERE person = ? AND hash = ? AND expires >= ?", person,
                          first_code_hash(person, code), now) > 0;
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
        database_->run("INSERT INTO join_codes (hash, kind, expires) VALUES (?, ?, ?)", sha256_hex(secret),
                       kind, expires);
    });
}

std::optional<MachineKind> Store::join_code_kind(const std::string& secret, Timestamp now) {
    return database_->one<MachineKind>("SELECT kind FROM join_codes WHERE hash = ? AND expires >= ?",
                                       sha256_hex(secret), now);
}

void Store::count_join_code_use(const std::string& secret) {
    database_->run("UPDATE join_codes SET uses = uses + 1 WHERE hash = ?", sha256_hex(secret));
}

std::vector<api::JoinCode> Store::join_codes(Timestamp now) {
    return database_->all<api::JoinCode>(
        "SELECT id, kind, expires, uses FROM join_codes WHERE expires >= ? ORDER BY id", now);
}

void Store::revoke_join_code(JoinCodeId id) {
    atomically([&] { database_->run("DELETE FROM join_codes WHERE id = ?", id); });
}

} // namespace warproom
