// Courses, and whom they put within an instructor's reach.

#include "core/store/database.hpp"
#include "core/store/upkeep/term_store.hpp"

namespace warproom {
namespace {

struct CourseRow {
    CourseId id{};
    std::string name;
};

Course with_people(Database& database, const CourseRow& row) {
    return {row.id, row.name,
            database.all<Person>(
                "SELECT id, login, name, role FROM course_instructors JOIN people ON id = person "
                "WHERE course = ? ORDER BY login",
                row.id),
            database.all<Student>("SELECT id, login, name, role, section, password IS NOT NULL "
                                  "FROM course_students JOIN people ON id = person "
                                  "WHERE course = ? ORDER BY section, login",
                                  row.id)};
}

} // namespace

std::vector<Course> Store::courses() {
    std::vector<Course> courses;
    for (const CourseRow& row :
         database_->all<CourseRow>("SELECT id, name FROM courses WHERE id NOT IN (SELECT course FROM "
                                   "archived_courses) ORDER BY name")) {
        courses.push_back(with_people(*database_, row));
    }
    return courses;
}

Course Store::course(CourseId id) {
    if (const auto row = database_->one<CourseRow>("SELECT id, name FROM courses WHERE id = ?", id)) {
        return with_people(*database_, *row);
    }
    throw Failure(Cause::not_found, "There is no course with the id " + std::to_string(number(id)) + ".");
}

std::optional<Course> Store::find_course(const std::string& name) {
    const auto id = database_->one<CourseId>("SELECT id FROM courses WHERE name = ?", name);
    return id ? std::optional(course(*id)) : std::nullopt;
}

Course Store::save_course(const std::string& name, const std::vector<PersonId>& instructors) {
    CourseId id{};
    atomically([&] {
        database_->run("INSERT INTO courses (name) VALUES (?) ON CONFLICT DO NOTHING", name);
        id = *database_->one<CourseId>("SELECT id FROM courses WHERE name = ?", name);
        database_->run("DELETE FROM course_instructors WHERE course = ?", id);
        for (const PersonId instructor : instructors) {
            database_->run("REPLACE INTO course_instructors VALUES (?, ?)", id, instructor);
        }
    });
    return course(id);
}

void Store::remove_course(CourseId id) {
    TermStore(*this).require_present(id);
    atomically([&] { database_->run("DELETE FROM courses WHERE id = ?", id); });
}

void Store::place_student(CourseId course, PersonId person, const std::optional<std::string>& section,
                          Timestamp now) {
    TermStore(*this).require_present(course);
    atomically([&] {
        database_->run("INSERT INTO course_students VALUES (?, ?, ?, ?) "
                       "ON CONFLICT DO UPDATE SET section = excluded.section",
                       course, person, section, now);
    });
}

bool Store::drop_student(CourseId course, PersonId person) {
    TermStore(*this).require_present(course);
    int dropped = 0;
    atomically([&] {
        dropped =
            database_->run("DELETE FROM course_students WHERE course = ? AND person = ?", course, person);
    });
    return dropped > 0;
}

void Store::entrust(CourseId course, PersonId person) {
    atomically([&] { database_->run("INSERT OR IGNORE INTO entrusted VALUES (?, ?)", course, person); });
}

std::vector<Person> Store::people_in_reach(PersonId instructor) {
    return database_->all<Person>("SELECT id, login, name, role FROM people WHERE id = ?1 OR id IN "
                                  "(SELECT student FROM reach WHERE instructor = ?1) ORDER BY id",
                                  instructor);
}

bool Store::holds_account(PersonId instructor, PersonId student) {
    return database_
        ->one<int>("SELECT 1 FROM reach WHERE instructor = ?1 AND student = ?2 AND entrusted AND NOT EXISTS "
                   "(SELECT 1 FROM course_students WHERE person = ?2 AND course NOT IN "
                   "(SELECT course FROM course_instructors WHERE person = ?1 "
                   "UNION SELECT course FROM archived_courses))",
                   instructor, student)
        .has_value();
}

std::vector<PersonId> Store::people_who_reach(PersonId person) {
    return database_->all<PersonId>("SELECT ?1 UNION SELECT id FROM people WHERE role = 'admin' "
                                    "UNION SELECT instructor FROM reach WHERE student = ?1",
                                    person);
}

} // namespace warproom
