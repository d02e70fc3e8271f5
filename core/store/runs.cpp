// Runs and their reports.

#include "core/store/database.hpp"
#include "core/store/store.hpp"

#include <algorithm>
#include <limits>

namespace warproom {
namespace {

const char* word_for(Witness witness) {
    return witness == Witness::launcher ? "launcher" : witness == Witness::node ? "node" : "hub";
}

Run read_run(Query& row) {
    using Name = std::optional<std::string>;
    return {row.read<RunId>(), row.read<std::string>(), row.read<Name>(),
            row.read<Name>(),  row.read<std::string>(), row.read<Timestamp>()};
}

Testimony read_testimony(Database& database, RunId run) {
    Testimony testimony;
    database.each(
        "SELECT witness, outcome, exit_code, detail, wall_s, queue_s, forwarding_s, gpu_s, calls, "
        "round_trips, "
        "bytes_in, bytes_out FROM reports WHERE run = ?",
        [&testimony](Query& row) {
            const auto witness = row.read<std::string>();
            auto& report = witness == word_for(Witness::launcher) ? testimony.launcher
                           : witness == word_for(Witness::node)   ? testimony.node
                                                                  : testimony.hub;
            report = row.read<RunReport>();
        },
        run);
    return testimony;
}

} // namespace

// Statements are literals, so their shared parts are macros.
#define SELECT_RUNS                                                                                          \
    "SELECT runs.id, people.login, machines.name, devices.label, program, started FROM runs "                \
    "JOIN people ON people.id = runs.person LEFT JOIN machines ON machines.id = runs.machine "               \
    "LEFT JOIN devices ON devices.id = runs.device "
#define SELECT_PARTIES                                                                                       \
    "SELECT runs.id, person, device, devices.machine, ticket_expires FROM runs "                             \
    "LEFT JOIN devices ON devices.id = runs.device "
#define IS_REPORTED "EXISTS (SELECT 1 FROM reports WHERE run = runs.id) "
#define NEWEST_FIRST "ORDER BY started DESC, runs.id DESC "

RunId Store::add_run(const NewRun& run) {
    if (run.key) {
        if (const auto known = database_->one<RunId>("SELECT id FROM runs WHERE person = ? AND key = ?",
                                                     run.person, run.key)) {
            return *known;
        }
    }
    return *database_->one<RunId>(
        "INSERT INTO runs (person, machine, device, program, started, ticket_expires, key) "
        "VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
        run);
}

void Store::add_finished_run(const NewRun& run, const RunReport& report) {
    database_->transact(Database::Commit::quick,
                        [&] { add_report(add_run(run), Witness::launcher, report); });
}

bool Store::add_report(RunId run, Witness witness, const RunReport& report) {
    return database_->run(
               "INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
               run, word_for(witness), report) != 0;
}

bool Store::reopen_run(RunId run) {
    const Testimony testimony = read_testimony(*database_, run);
    return testimony.hub && !testimony.launcher && !testimony.node &&
           database_->run("DELETE FROM reports WHERE run = ?", run) != 0;
}

std::optional<RunParties> Store::parties(RunId run) {
    return database_->one<RunParties>(SELECT_PARTIES "WHERE runs.id = ?", run);
}

std::vector<RunParties> Store::unreported_runs() {
    return database_->all<RunParties>(SELECT_PARTIES "WHERE NOT " IS_REPORTED);
}

Run Store::run(RunId id) {
    std::optional<Run> found;
    database_->each(SELECT_RUNS "WHERE runs.id = ?", [&found](Query& row) { found = read_run(row); }, id);
    if (!found) {
        throw Failure(Cause::not_found, "There is no run with the id " + std::to_string(number(id)) + ".");
    }
    return *found;
}

std::vector<Run> Store::finished_runs(const RunFilter& filter) {
    std::vector<Run> runs;
    const auto collect = [&](Query& row) {
        Run& run = runs.emplace_back(read_run(row));
        run.report = merge_reports(read_testimony(*database_, run.id));
    };
    const Timestamp since = filter.since.value_or(std::numeric_limits<Timestamp>::lowest());
    const int limit = filter.last.value_or(-1);
    if (filter.person) {
        database_->each(SELECT_RUNS "WHERE runs.person = ? AND started >= ? AND " IS_REPORTED NEWEST_FIRST
                                    "LIMIT ?",
                        collect, filter.person, since, limit);
    } else if (filter.instructor) {
        // A student whom a roster merely named keeps their earlier runs to themselves.
        database_->each(SELECT_RUNS
                        "WHERE (runs.person = ?1 OR EXISTS (SELECT 1 FROM reach WHERE instructor = ?1 "
                        "AND student = runs.person AND (entrusted OR joined <= started))) "
                        "AND started >= ?2 AND " IS_REPORTED NEWEST_FIRST "LIMIT ?3",
                        collect, filter.instructor, since, limit);
    } else {
        database_->each(SELECT_RUNS "WHERE started >= ? AND " IS_REPORTED NEWEST_FIRST "LIMIT ?", collect,
                        since, limit);
    }
    std::ranges::reverse(runs);
    return runs;
}

} // namespace warproom
