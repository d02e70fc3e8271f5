// Pools and assignments.

#include "core/store/database.hpp"
#include "core/store/store.hpp"

#include <algorithm>

namespace warproom {
namespace {

template <class Id>
Failure no_such(const char* noun, Id id) {
    return {Cause::not_found, std::string("There is no ") + noun + " with the id " +
                                  std::to_string(number(id)) +
                                  ". It may have just been removed; look at the lab again."};
}

template <class Id>
void require(Database& database, const char* noun, const char* sql, const std::optional<Id>& id) {
    if (id && !database.one<int>(sql, id)) {
        throw no_such(noun, *id);
    }
}

void require_device(Database& database, std::optional<DeviceId> id) {
    require(
        database, "device",
        "SELECT 1 FROM devices JOIN machines ON machines.id = machine WHERE devices.id = ? AND NOT removed",
        id);
}

std::vector<DeviceId> members(Database& database, PoolId pool) {
    return database.all<DeviceId>("SELECT device FROM pool_devices WHERE pool = ? ORDER BY device", pool);
}

struct AssignmentRow {
    std::optional<PersonId> person;
    std::optional<MachineId> machine;
    std::optional<PoolId> pool;
    std::optional<DeviceId> device;
    std::optional<CourseId> course;
    std::optional<std::string> section;
    std::optional<int> weekday;
    std::optional<int> from_minute;
    std::optional<int> to_minute;
    std::optional<PersonId> instructor;
};

AssignmentRow row_of(const Assignment& given) {
    AssignmentRow row{given.person, given.machine, given.pool, given.device, given.course, given.section};
    if (given.weekly) {
        row.weekday = given.weekly->weekday;
        row.from_minute = given.weekly->from_minute;
        row.to_minute = given.weekly->to_minute;
    }
    row.instructor = given.instructor;
    return row;
}

template <class... Values>
std::vector<Assignment> read_assignments(Database& database, const char* sql, const Values&... values) {
    std::vector<Assignment> all;
    const auto read = [&all](Query& query) {
        const auto id = query.read<AssignmentId>();
        const auto row = query.read<AssignmentRow>();
        const auto weekly = row.weekday
                                ? std::optional(WeeklyTime{*row.weekday, *row.from_minute, *row.to_minute})
                                : std::nullopt;
        all.push_back({id, row.person, row.machine, row.pool, row.device, row.course, row.section, weekly,
                       true, row.instructor, query.read<std::optional<std::string>>()});
    };
    database.each(sql, read, values...);
    return all;
}

} // namespace

Pool Store::save_pool(const std::string& name, const std::vector<DeviceId>& devices,
                      const std::optional<PoolRules>& rules) {
    PoolId id{};
    atomically([&] {
        const auto known =
            database_->one<PoolId>("UPDATE pools SET name = ?1 WHERE name = ?1 RETURNING id", name);
        id = known ? *known
                   : *database_->one<PoolId>("INSERT INTO pools (name) VALUES (?) RETURNING id", name);
        if (rules || !known) {
            database_->run("UPDATE pools SET runs_at_once = ?, runs_per_person = ?, memory_bytes = ?, "
                           "run_s = ?, kernel_s = ?, idle_s = ? WHERE id = ?",
                           rules.value_or(PoolRules{}), id);
        }
        database_->run("DELETE FROM pool_devices WHERE pool = ?", id);
        for (const DeviceId device : devices) {
            require_device(*database_, device);
            database_->run("REPLACE INTO pool_devices VALUES (?, ?)", id, device);
        }
    });
    const std::vector<Pool> all = pools();
    return *std::ranges::find(all, id, &Pool::id);
}

void Store::remove_pool(PoolId id) {
    atomically([&] {
        if (database_->run("DELETE FROM pools WHERE id = ?", id) == 0) {
            throw no_such("pool", id);
        }
    });
}

std::vector<Pool> Store::pools() {
    std::vector<Pool> all;
    database_->each("SELECT id, name, runs_at_once, runs_per_person, memory_bytes, run_s, kernel_s, idle_s "
                    "FROM pools ORDER BY id",
                    [&](Query& row) {
                        const auto id = row.read<PoolId>();
                        all.push_back(
                            {id, row.read<std::string>(), members(*database_, id), row.read<PoolRules>()});
                    });
    return all;
}

void Store::set_draining(DeviceId device, bool draining) {
    require_device(*database_, device);
    atomically([&] {
        database_->run(draining ? "REPLACE INTO draining_devices VALUES (?)"
                                : "DELETE FROM draining_devices WHERE device = ?",
                       device);
    });
}

std::vector<DeviceId> Store::draining_devices() {
    return database_->all<DeviceId>("SELECT device FROM draining_devices");
}

// Statements are literals, so their shared part is a macro.
#define SELECT_ASSIGNMENTS                                                                                   \
    "SELECT id, person, machine, pool, device, course, section, weekday, from_minute, to_minute, "           \
    "instructor, (SELECT name FROM courses WHERE id = course) FROM assignments "

Assignment Store::assign(const Assignment& assignment) {
    require(*database_, "person", "SELECT 1 FROM people WHERE id = ?", assignment.person);
    require(*database_, "lab PC", "SELECT 1 FROM machines WHERE NOT removed AND id = ? AND kind = 'pc'",
            assignment.machine);
    require(*database_, "course", "SELECT 1 FROM courses WHERE id = ?", assignment.course);
    require(*database_, "pool", "SELECT 1 FROM pools WHERE id = ?", assignment.pool);
    require_device(*database_, assignment.device);
    AssignmentId id{};
    atomically([&] {
        if (const auto replaced = replaced_by(assignment)) {
            unassign(replaced->id);
        }
        id = *database_->one<AssignmentId>(
            "INSERT INTO assignments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            row_of(assignment));
    });
    return read_assignments(*database_, SELECT_ASSIGNMENTS "WHERE id = ?", id).at(0);
}

std::optional<Assignment> Store::replaced_by(const Assignment& assignment) {
    const AssignmentRow row = row_of(assignment);
    const auto found = read_assignments(
        *database_,
        SELECT_ASSIGNMENTS
        "WHERE (person = ? OR machine = ? OR (course = ? AND section IS ?)) AND weekday IS ? "
        "AND (weekday IS NULL OR (from_minute = ? AND to_minute = ? AND pool IS ? AND "
        "device IS ?))",
        row.person, row.machine, row.course, row.section, row.weekday, row.from_minute, row.to_minute,
        row.pool, row.device);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

void Store::unassign(AssignmentId id) {
    atomically([&] {
        if (database_->run("DELETE FROM assignments WHERE id = ?", id) == 0) {
            throw no_such("assignment", id);
        }
    });
}

std::vector<Assignment> Store::assignments() {
    return read_assignments(*database_, SELECT_ASSIGNMENTS "ORDER BY id");
}

std::vector<Assignment> Store::assignments_of(PersonId person, std::optional<MachineId> machine) {
    return read_assignments(
        *database_,
        SELECT_ASSIGNMENTS
        "WHERE id IN (SELECT id FROM assignments WHERE person = ?1 "
        "UNION ALL SELECT id FROM assignments WHERE machine = ?2 "
        "UNION ALL SELECT id FROM course_instructors AS teaching JOIN assignments USING (course) "
        "  WHERE teaching.person = ?1 "
        "UNION ALL SELECT id FROM course_students AS taking JOIN assignments AS given USING (course) "
        "  WHERE taking.person = ?1 AND (given.section IS NULL OR given.section = taking.section)"
        ") ORDER BY weekday, from_minute",
        person, machine);
}

std::vector<Assignment> Store::timetable(int weekday) {
    return read_assignments(*database_, SELECT_ASSIGNMENTS "WHERE weekday = ?", weekday);
}

std::vector<CourseId> Store::courses_taught(PersonId instructor) {
    return database_->all<CourseId>("SELECT course FROM course_instructors WHERE person = ?", instructor);
}

} // namespace warproom
