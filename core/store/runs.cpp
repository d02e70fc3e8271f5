// Runs and their reports.

#include "core/store/database.hpp"
#include "core/store/statistics/run_rows.hpp"
#include "core/store/store.hpp"

#include <algorithm>
#include <limits>

namespace warproom {
namespace {

const char* word_for(Witness witness) {
    return witness == Witness::launcher ? "launcher" : witness == Witness::node ? "node" : "hub";
}

Run run_in(Query& row) {
    using Name = std::optional<std::string>;
    return {row.read<RunId>(), row.read<std::string>(), row.read<Name>(),
            row.read<Name>(),  row.read<std::string>(), row.read<Timestamp>(),
            std::nullopt,      row.read<Name>(),        row.read<Purpose>()};
}

} // namespace

// Statements are literals, so their shared parts are macros.
#define SELECT_RUNS                                                                                          \
    "SELECT runs.id, people.login, machines.name, devices.label, program, started, exercise, purpose "       \
    "FROM runs "                                                                                             \
    "JOIN people ON people.id = runs.person LEFT JOIN machines ON machines.id = runs.machine "               \
    "LEFT JOIN devices ON devices.id = runs.device "
#define SELECT_PARTIES                                                                                       \
    "SELECT runs.id, person, device, devices.machine, ticket_expires, exclusive, queued, end_reason FROM "   \
    "runs "                                                                                                  \
    "LEFT JOIN devices ON devices.id = runs.device "
#define IS_REPORTED "EXISTS (SELECT 1 FROM reports WHERE run = runs.id) "
#define ONE_PAGE                                                                                             \
    "started BETWEEN ?1 AND ?2 AND (started < ?2 OR runs.id < ?3) AND " IS_REPORTED                          \
    "ORDER BY started DESC, runs.id DESC LIMIT ?4"

RunId Store::add_run(const NewRun& run) {
    if (const auto known = run.key ? find_run(run.person, *run.key) : std::nullopt) {
        return *known;
    }
    // The id of an erased run is not used again, as a node or a launcher may still speak of it.
    return *database_->one<RunId>(
        "INSERT INTO runs (id, person, machine, device, program, started, ticket_expires, key, exclusive, "
        "queued, exercise, purpose) VALUES (1 + max((SELECT coalesce(max(id), 0) FROM runs), "
        "(SELECT id FROM last_erased_run)), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        run);
}

std::optional<RunId> Store::find_run(PersonId person, const std::string& key) {
    return database_->one<RunId>("SELECT id FROM runs WHERE person = ? AND key = ?", person, key);
}

void Store::take_from_queue(RunId run, DeviceId device, Timestamp ticket_expires, Timestamp now) {
    database_->run(
        "UPDATE runs SET device = ?, ticket_expires = ?, queue_s = max(0, ? - queued) WHERE id = ?", device,
        ticket_expires, now, run);
}

void Store::return_to_queue(RunId run, Timestamp now) {
    database_->transact(Database::Commit::quick, [&] {
        reopen_run(run);
        database_->run("UPDATE runs SET device = NULL, ticket_expires = NULL, queue_s = NULL, "
                       "queued = coalesce(queued, ?) WHERE id = ?",
                       now, run);
    });
}

void Store::save_end_reason(RunId run, const std::string& reason) {
    database_->run("UPDATE runs SET end_reason = ? WHERE id = ?", reason, run);
}

std::vector<SlotUse> Store::slot_use(Timestamp since) {
    return database_->all<SlotUse>("SELECT person, wall_s, started + coalesce(runs.queue_s, 0) + wall_s FROM "
                                   "runs JOIN reports ON run = id "
                                   "WHERE started > ? AND witness = 'node' AND wall_s IS NOT NULL ORDER BY 3",
                                   since);
}

void Store::add_finished_run(const NewRun& run, const RunReport& report) {
    database_->transact(Database::Commit::quick,
                        [&] { add_report(add_run(run), Witness::launcher, report); });
}

bool Store::add_report(RunId run, Witness witness, const RunReport& report) {
    bool is_news = false;
    database_->transact(Database::Commit::quick, [&] {
        is_news = database_->run("INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                                 "ON CONFLICT DO NOTHING",
                                 run, word_for(witness), report) != 0;
        if (is_news) {
            save_result(*database_, run);
        }
    });
    return is_news;
}

void save_result(Database& database, RunId run) {
    if (const auto report = merge_reports(read_testimony(database, run))) {
        database.run("REPLACE INTO run_results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", run,
                     report->outcome, report->wall_s, report->queue_s, report->forwarding_s, report->gpu_s,
                     report->exit_code, report->bytes_in, report->bytes_out);
    } else {
        database.run("REPLACE INTO run_results (run) VALUES (?)", run);
    }
}

Testimony Store::testimony(RunId run) {
    return read_testimony(*database_, run);
}

Testimony read_testimony(Database& database, RunId run) {
    Testimony testimony;
    database.each(
        "SELECT queue_s, end_reason FROM runs WHERE id = ?",
        [&testimony](Query& row) {
            testimony.queue_s = row.read<std::optional<double>>();
            testimony.end_reason = row.read<std::optional<std::string>>();
        },
        run);
    database.each(
        "SELECT witness, outcome, exit_code, detail, wall_s, queue_s, forwarding_s, gpu_s, calls, "
        "round_trips, bytes_in, bytes_out FROM reports WHERE run = ?",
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

bool Store::reopen_run(RunId run) {
    const Testimony given = testimony(run);
    if (!given.hub || given.launcher || given.node) {
        return false;
    }
    database_->transact(Database::Commit::quick, [&] {
        database_->run("DELETE FROM reports WHERE run = ?", run);
        save_result(*database_, run);
    });
    return true;
}

std::optional<RunParties> Store::parties(RunId run) {
    return database_->one<RunParties>(SELECT_PARTIES "WHERE runs.id = ?", run);
}

std::vector<RunParties> Store::unreported_runs() {
    return database_->all<RunParties>(SELECT_PARTIES "WHERE NOT " IS_REPORTED);
}

std::optional<Run> read_run(Database& database, RunId id) {
    std::optional<Run> found;
    database.each(SELECT_RUNS "WHERE runs.id = ?", [&found](Query& row) { found = run_in(row); }, id);
    return found;
}

Run Store::run(RunId id) {
    const std::optional<Run> found = read_run(*database_, id);
    if (!found) {
        throw Failure(Cause::not_found, "There is no run with the id " + std::to_string(number(id)) + ".");
    }
    return *found;
}

std::vector<Run> Store::finished_runs(const RunFilter& filter) {
    std::vector<Run> runs;
    const auto collect = [&](Query& row) {
        Run& run = runs.emplace_back(run_in(row));
        run.report = merge_reports(testimony(run.id));
    };
    const Timestamp since = filter.since.value_or(std::numeric_limits<Timestamp>::lowest());
    const int limit = filter.last.value_or(-1);
    const auto before = filter.before.value_or(RunId{std::numeric_limits<std::int64_t>::max()});
    const Timestamp until = filter.before ? run(before).started : std::numeric_limits<Timestamp>::max();
    if (filter.person) {
        database_->each(SELECT_RUNS "WHERE runs.person = ?5 AND " ONE_PAGE, collect, since, until, before,
                        limit, filter.person);
    } else if (filter.instructor) {
        // A student whom a roster merely named keeps their earlier runs to themselves.
        database_->each(SELECT_RUNS
                        "WHERE (runs.person = ?5 OR EXISTS (SELECT 1 FROM reach WHERE instructor = ?5 "
                        "AND student = runs.person AND (entrusted OR joined <= started))) AND " ONE_PAGE,
                        collect, since, until, before, limit, filter.instructor);
    } else {
        database_->each(SELECT_RUNS "WHERE " ONE_PAGE, collect, since, until, before, limit);
    }
    std::ranges::reverse(runs);
    return runs;
}

} // namespace warproom
