#include "core/store/statistics/statistics_reader.hpp"

#include "core/store/database.hpp"
#include "core/store/statistics/run_rows.hpp"

namespace warproom {

StatisticsReader::StatisticsReader(const Path& file) : database_(std::make_unique<Database>(file.string())) {
    database_->run_script("PRAGMA query_only = ON");
}

StatisticsReader::~StatisticsReader() = default;

void StatisticsReader::catch_up(RunHistory& history, std::int64_t counted_after, const OnResult& on_result) {
    std::vector<RunFact> facts;
    std::vector<std::size_t> counted;
    std::int64_t revision = revision_;
    const auto read = [&](Query& row) {
        revision = row.read<std::int64_t>();
        RunFact fact{row.read<RunId>(), row.read<Timestamp>(), row.read<std::int32_t>(),
                     row.read<std::int32_t>(), row.read<std::int32_t>()};
        const auto outcome = row.read<std::optional<Outcome>>();
        if (!outcome) {
            history.remove(fact.id, fact.started);
            return;
        }
        fact.outcome = *outcome;
        fact.purpose = row.read<Purpose>();
        fact.exercise = history.number_exercise(row.read<std::string>());
        for (float* figure : {&fact.wall_s, &fact.queue_s, &fact.forwarding_s, &fact.gpu_s}) {
            // A launcher may report any figure, and one of over a year would swamp every sum.
            const double seconds = row.read<std::optional<double>>().value_or(for_ever);
            *figure = seconds <= 366 * day_s ? static_cast<float>(seconds) : unknown_figure;
        }
        if (on_result && revision > counted_after) {
            counted.push_back(facts.size());
        }
        facts.push_back(fact);
    };
    database_->each("SELECT revision, run, started, person, machine, device, outcome, purpose, "
                    "coalesce(exercise, ''), wall_s, run_results.queue_s, forwarding_s, gpu_s "
                    "FROM run_results CROSS JOIN runs ON id = run WHERE revision > ? ORDER BY revision",
                    read, revision_);
    for (const std::size_t index : counted) {
        on_result(facts[index], history.find(facts[index].id, facts[index].started));
    }
    history.put(std::move(facts));
    revision_ = revision;
}

Directory StatisticsReader::directory(const Person& viewer) {
    using Entry = Directory::Entry;
    const bool is_admin = viewer.role == Role::admin;
    Database& database = *database_;
    return {
        is_admin
            ? database.all<Directory::PersonEntry>("SELECT id, login, 0, 9e999 FROM people ORDER BY id")
            : database.all<Directory::PersonEntry>(
                  "SELECT id, login, min(since), max(until) FROM people JOIN (SELECT ?1 AS student, 0 AS "
                  "since, "
                  "9e999 AS until UNION ALL SELECT person, since, until FROM course_spans WHERE course IN "
                  "(SELECT course FROM course_instructors WHERE person = ?1)) "
                  "ON id = student WHERE id = ?1 OR role = 'student' GROUP BY id ORDER BY id",
                  viewer.id),
        database.all<Entry>("SELECT id, name FROM machines ORDER BY id"),
        database.all<Directory::DeviceEntry>("SELECT id, label, machine FROM devices ORDER BY id"),
        database.all<Entry>("SELECT id, name FROM pools ORDER BY id"),
        database.all<Entry>("SELECT id, name FROM courses WHERE ?2 OR id IN (SELECT course FROM "
                            "course_instructors WHERE person = ?1 UNION SELECT course FROM course_students "
                            "WHERE person = ?1) ORDER BY id",
                            viewer.id, is_admin),
        database.all<Directory::PoolPlace>("SELECT pool, device FROM pool_devices"),
        database.all<Directory::CoursePlace>(
            "SELECT course, person, section, since, until FROM course_spans WHERE ?2 OR person = ?1 "
            "OR course IN (SELECT course FROM course_instructors WHERE person = ?1)",
            viewer.id, is_admin)};
}

std::vector<Reading> StatisticsReader::readings(DeviceId device, Timestamp from, Timestamp to,
                                                double step_s) {
    return read_readings(*database_, device, from, to, step_s);
}

std::vector<Run> StatisticsReader::runs(std::span<const RunId> ids) {
    std::vector<Run> found;
    for (const RunId id : ids) {
        std::optional<Run> run = read_run(*database_, id);
        if (const auto report = merge_reports(read_testimony(*database_, id)); run && report) {
            run->report = report;
            found.push_back(std::move(*run));
        }
    }
    return found;
}

Timestamp StatisticsReader::start_of(RunId run) {
    if (const auto found = read_run(*database_, run)) {
        return found->started;
    }
    throw Failure(Cause::not_found, "There is no run with the id " + std::to_string(number(run)) + ".");
}

} // namespace warproom
