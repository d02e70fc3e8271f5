// The results of earlier runs, and one person's data.

#include "core/store/statistics/statistics_store.hpp"

#include "core/lab/naming.hpp"
#include "core/protocol/json.hpp"
#include "core/store/coursework/coursework_store.hpp"
#include "core/store/database.hpp"
#include "core/store/statistics/run_rows.hpp"
#include "core/store/statistics/statistics_reader.hpp"

namespace warproom {
namespace {

constexpr std::string_view erased = "(erased)";

/// With `erased` wherever the login stands as a word of its own.
std::string without_login(std::string text, const std::string& login) {
    const auto goes_on_at = [&text](std::size_t at) {
        return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 ||
                                    std::string_view("._-@").find(text[at]) != std::string_view::npos);
    };
    for (std::size_t at = 0; (at = text.find(login, at)) != std::string::npos; ++at) {
        if (!goes_on_at(at - 1) && !goes_on_at(at + login.size())) {
            text.replace(at, login.size(), erased);
            at += erased.size() - 1;
        }
    }
    return text;
}

struct NumberedEntry {
    std::int64_t id = 0;
    AuditEntry entry;
};

/// The acts that they did, and those that name them.
std::vector<NumberedEntry> audit_entries_of(Database& database, const std::string& login) {
    auto entries =
        database.all<NumberedEntry>("SELECT id, time, person, address, action, subject FROM audit_log "
                                    "WHERE person = ?1 OR instr(subject, ?1) ORDER BY id",
                                    login);
    std::erase_if(entries, [&](const NumberedEntry& one) {
        return one.entry.person != login && without_login(one.entry.subject, login) == one.entry.subject;
    });
    return entries;
}

void erase_from_audit_log(Database& database, const std::string& login) {
    bool has_ended_runs = false;
    for (auto& [id, entry] : audit_entries_of(database, login)) {
        if (entry.person == login) {
            has_ended_runs |= entry.action == "run.end";
            entry.person = erased;
            entry.address.clear();
        }
        const std::string subject = without_login(entry.subject, login);
        // These go on to give a name or a program.
        const bool says_more = entry.action == "person.set" || entry.action == "run.end";
        database.run("UPDATE audit_log SET person = ?, address = ?, subject = ? WHERE id = ?", entry.person,
                     entry.address, says_more && subject != entry.subject ? erased : subject, id);
    }
    if (has_ended_runs) {
        constexpr const char* reason = "The run was ended by someone whose data has been erased.";
        for (const RunId run : database.all<RunId>(
                 "UPDATE runs SET end_reason = ?2 WHERE end_reason = 'The run was ended by ' || ?1 || '.' "
                 "OR instr(end_reason, ' (' || ?1 || ').') RETURNING id",
                 login, reason)) {
            database.run("UPDATE reports SET detail = ? WHERE run = ? AND instr(detail, ?)", reason, run,
                         login);
        }
    }
}

std::string json_list(const std::vector<std::string>& elements) {
    std::string list;
    for (const std::string& element : elements) {
        list += (list.empty() ? "\n    " : ",\n    ") + element;
    }
    return "[" + list + "]";
}

} // namespace

StatisticsStore::StatisticsStore(Store& store) : store_(store), database_(store.database()) {
    if (store.setting("results_missing")) {
        store.atomically([&] {
            for (const RunId run : database_.all<RunId>("SELECT DISTINCT run FROM reports ORDER BY run")) {
                save_result(database_, run);
            }
            database_.run("DELETE FROM settings WHERE name = 'results_missing'");
        });
    }
}

std::int64_t StatisticsStore::revision() {
    return *database_.one<std::int64_t>("SELECT max(revision) FROM run_results");
}

Person StatisticsStore::person_with_data(const std::string& login) {
    // Logins in brackets are the lab's own, and those of people who have been erased.
    if (auto found = database_.one<Person>(
            "SELECT id, login, name, role FROM people WHERE login = ? AND login NOT LIKE '(%'", login)) {
        return *found;
    }
    throw Failure(Cause::not_found, "The lab holds no data of anyone with the login '" +
                                        plain_text(login, 100) +
                                        "'. `warproom person list` shows the logins.");
}

std::int64_t StatisticsStore::erase_person(const Person& person) {
    std::int64_t runs = 0;
    database_.run_script("PRAGMA secure_delete = ON");
    store_.atomically([&] {
        CourseworkStore(store_).erase_person(person.id);
        if (store_.find_person(person.login)) {
            store_.remove_person(person.id);
        }
        database_.run("UPDATE last_erased_run SET id = max(id, (SELECT coalesce(max(id), 0) FROM runs))");
        runs = database_.run("DELETE FROM runs WHERE person = ?", person.id);
        erase_from_audit_log(database_, person.login);
        database_.run("DELETE FROM messages WHERE sender = ?", person.name);
        database_.run("UPDATE machines SET seated = NULL WHERE seated = ?", person.login);
        database_.run("UPDATE people SET login = '(erased ' || id || ')' WHERE id = ?", person.id);
    });
    return runs;
}

void StatisticsStore::forget_erased() {
    database_.run_script("PRAGMA wal_checkpoint(TRUNCATE)");
}

std::string StatisticsReader::export_person(const Person& person, const std::string& coursework) {
    const auto rows = [&](const char* sql) { return database_->all<std::string>(sql, person.id); };
    std::vector<std::string> runs;
    for (const Run& run : this->runs(
             database_->all<RunId>("SELECT id FROM runs WHERE person = ? ORDER BY started", person.id))) {
        runs.push_back(to_json(run));
    }
    std::vector<std::string> acts;
    for (auto& [id, entry] : audit_entries_of(*database_, person.login)) {
        if (entry.person != person.login) {
            entry.address.clear(); // someone else's
        }
        acts.push_back(to_json(entry));
    }
    const std::pair<const char*, std::string> members[]{
        {"person", rows("SELECT json_object('login', login, 'name', name, 'role', role, 'email', email, "
                        "'student_id', student_id) FROM people WHERE id = ?")
                       .at(0)},
        {"courses", json_list(rows("SELECT json_object('course', name, 'section', section, 'joined', joined) "
                                   "FROM course_students JOIN courses ON id = course WHERE person = ?"))},
        {"teaches",
         json_list(rows("SELECT json_quote(name) FROM course_instructors JOIN courses ON id = course "
                        "WHERE person = ?"))},
        {"assignments",
         json_list(
             rows("SELECT json_object('pool', pools.name, 'device', label, 'weekday', weekday, "
                  "'from_minute', from_minute, 'to_minute', to_minute) FROM assignments LEFT JOIN pools "
                  "ON pools.id = pool LEFT JOIN devices ON devices.id = device WHERE person = ?"))},
        {"sign_ins", json_list(rows("SELECT json_object('issued', issued, 'expires', expires) FROM tokens "
                                    "WHERE person = ? ORDER BY issued"))},
        {"hands",
         json_list(rows("SELECT json_object('note', note, 'since', since) FROM hands WHERE person = ?"))},
        {"messages", json_list(rows("SELECT json_object('time', time, 'from', sender, 'text', text) "
                                    "FROM deliveries JOIN messages ON id = message WHERE person = ?"))},
        {"audit_log", json_list(acts)},
        {"runs", json_list(runs)},
        {"placements",
         json_list(
             rows("SELECT json_object('run', run, 'reason', reason, 'explanation', explanation, "
                  "'predicted_s', predicted_s, 'actual_s', actual_s) FROM placements JOIN runs ON id = run "
                  "WHERE person = ? ORDER BY run"))},
        {"coursework", coursework}};
    std::string document;
    for (const auto& [name, value] : members) {
        document += (document.empty() ? "{\n  \"" : ",\n  \"") + std::string(name) + "\": " + value;
    }
    return document + "\n}\n";
}

} // namespace warproom
