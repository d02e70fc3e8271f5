#include "core/store/upkeep/term_store.hpp"

#include "core/store/database.hpp"

#include <algorithm>

namespace warproom {

std::vector<ArchivedTerm> TermStore::terms() {
    std::vector<ArchivedTerm> all;
    database_.each(
        "SELECT id, name, started, ended, "
        "(SELECT count(DISTINCT person) FROM archived_courses JOIN course_students USING (course) "
        " WHERE term = terms.id), "
        "(SELECT count(*) FROM archived_releases WHERE term = terms.id), "
        "(SELECT count(*) FROM archived_releases JOIN submissions USING (release) WHERE term = terms.id) "
        "FROM terms ORDER BY id",
        [&all](Query& row) {
            all.push_back({.id = row.read<TermId>(),
                           .name = row.read<std::string>(),
                           .started = row.read<Timestamp>(),
                           .ended = row.read<Timestamp>(),
                           .students = row.read<int>(),
                           .releases = row.read<int>(),
                           .submissions = row.read<int>()});
        });
    for (ArchivedTerm& term : all) {
        term.courses = database_.all<ArchivedCourse>(
            "SELECT id, name FROM archived_courses JOIN courses ON id = course WHERE term = ? ORDER BY name",
            term.id);
    }
    return all;
}

ArchivedTerm TermStore::term(TermId id) {
    const std::vector<ArchivedTerm> all = terms();
    if (const auto found = std::ranges::find(all, id, &ArchivedTerm::id); found != all.end()) {
        return *found;
    }
    throw Failure(Cause::not_found, "There is no archived term with the id " + std::to_string(number(id)) +
                                        ". `warproom term list` shows them.");
}

TermId TermStore::add_term(const std::string& name, Timestamp now) {
    if (const auto taken = database_.one<std::string>("SELECT name FROM terms WHERE name = ?", name)) {
        throw Failure(Cause::conflict, "The term '" + *taken + "' is archived already. Choose another name.");
    }
    return *database_.one<TermId>(
        "INSERT INTO terms SELECT NULL, ?1, coalesce((SELECT max(ended) FROM terms), "
        "min((SELECT coalesce(min(started), ?2) FROM runs), "
        "(SELECT coalesce(min(joined), ?2) FROM course_students))), ?2 RETURNING id",
        name, now);
}

/// Its name is then free for the next term.
void TermStore::archive_course(const Course& course, TermId term, const std::string& term_name) {
    const std::string name = course.name + " (" + term_name + ")";
    if (store_.find_course(name)) {
        throw Failure(Cause::conflict, "'" + course.name + "' would be archived as '" + name +
                                           "', which is another course's name. Call the term otherwise.");
    }
    database_.run("INSERT INTO archived_courses VALUES (?, ?)", course.id, term);
    database_.run("UPDATE courses SET name = ? WHERE id = ?", name, course.id);
    database_.run("UPDATE releases SET course_name = ? WHERE course = ?", name, course.id);
    database_.run("INSERT INTO archived_releases SELECT id, ? FROM releases WHERE course = ?", term,
                  course.id);
}

api::TermEnding TermStore::archive(const api::ArchiveTerm& request, Timestamp now) {
    for (const CourseId kept : request.keep) {
        store_.course(kept); // it must exist
    }
    std::vector<Course> courses = store_.courses();
    std::erase_if(courses, [&](const Course& course) { return std::ranges::count(request.keep, course.id); });
    api::TermEnding ending;
    store_.atomically([&] {
        database_.run("SAVEPOINT archiving");
        const TermId id = add_term(request.name, now);
        if (courses.empty()) {
            throw Failure(Cause::conflict, "There is no course to archive, so nothing would change. "
                                           "`warproom course list` shows this term's.");
        }
        for (const Course& course : courses) {
            archive_course(course, id, request.name);
        }
        // Those of courses that were removed. The embedded lab's own never had one.
        database_.run("INSERT OR IGNORE INTO archived_releases SELECT id, ? FROM releases "
                      "WHERE course IS NULL AND course_name <> ''",
                      id);
        // A student who dropped out is still entrusted to the course.
        ending.signed_out = database_.run(
            "INSERT OR IGNORE INTO archived_people SELECT id, ?1 FROM people "
            "WHERE role = 'student' AND NOT removed AND id IN (SELECT person FROM archived_courses JOIN "
            "(SELECT course, person FROM course_students UNION SELECT course, person FROM entrusted) "
            "USING (course) WHERE term = ?1) AND id NOT IN (SELECT person FROM course_students "
            "WHERE course NOT IN (SELECT course FROM archived_courses))",
            id);
        for (const Person& person : archived_people(id)) {
            store_.revoke_access(person.id);
        }
        ending.assignments =
            database_.run("DELETE FROM assignments WHERE course IN (SELECT course FROM archived_courses) "
                          "OR person IN (SELECT person FROM archived_people)");
        ending.term = term(id);
        if (request.dry_run) {
            database_.run("ROLLBACK TO archiving");
        }
        database_.run("RELEASE archiving");
    });
    return ending;
}

std::vector<ReleaseId> TermStore::releases_of(TermId id) {
    return database_.all<ReleaseId>("SELECT release FROM archived_releases WHERE term = ? ORDER BY 1", id);
}

std::vector<Person> TermStore::archived_people(TermId id) {
    return database_.all<Person>(
        "SELECT id, login, name, role FROM archived_people JOIN people ON id = person WHERE term = ?", id);
}

std::optional<std::string> TermStore::term_of(PersonId person) {
    return database_.one<std::string>(
        "SELECT name FROM archived_people JOIN terms ON id = term WHERE person = ?", person);
}

void TermStore::recall(PersonId person) {
    store_.atomically([&] { database_.run("DELETE FROM archived_people WHERE person = ?", person); });
}

void TermStore::require_present(CourseId course) {
    if (const auto name = database_.one<std::string>(
            "SELECT name FROM archived_courses JOIN courses ON id = course WHERE id = ?", course)) {
        throw Failure(Cause::conflict,
                      "'" + *name + "' is archived, and stays as it was. Use a course of this term.");
    }
}

} // namespace warproom
