#include "core/store/coursework/coursework_store.hpp"

#include "core/lab/coursework/marks.hpp"
#include "core/protocol/json.hpp"
#include "core/store/database.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr int kept_revisions = 20;

template <class T>
std::optional<T> parsed(const std::optional<std::string>& json) {
    return json ? std::optional(from_json<T>(*json)) : std::nullopt;
}

std::vector<Release> read_releases(Database& database, std::optional<ReleaseId> only,
                                   bool with_archived = true) {
    std::vector<Release> releases;
    database.each(
        "SELECT id, course, course_name, exercise, title, version, released, tests, terms, withdrawn, "
        "(SELECT count(*) FROM submissions WHERE release = releases.id AND attempt = 1), "
        "(SELECT count(*) FROM submissions WHERE release = releases.id AND answered < asked) "
        "FROM releases WHERE (?1 IS NULL OR id = ?1) "
        "AND (?2 OR id NOT IN (SELECT release FROM archived_releases)) ORDER BY id",
        [&releases](Query& row) {
            releases.push_back({.id = row.read<ReleaseId>(),
                                .course = row.read<std::optional<CourseId>>(),
                                .course_name = row.read<std::string>(),
                                .exercise = row.read<std::string>(),
                                .title = row.read<std::string>(),
                                .version = row.read<int>(),
                                .released = row.read<Timestamp>(),
                                .tests = from_json<std::vector<TestSummary>>(row.read<std::string>()),
                                .terms = from_json<std::vector<Terms>>(row.read<std::string>()),
                                .withdrawn = row.read<bool>(),
                                .students = row.read<int>(),
                                .unmarked = row.read<int>()});
        },
        only, with_archived);
    for (Release& release : releases) {
        for (const TestSummary& test : release.tests) {
            release.possible += test.points;
        }
        release.extensions = database.all<Extension>(
            "SELECT person, due, opens FROM extensions WHERE release = ?", release.id);
    }
    return releases;
}

} // namespace

// In the order of Submission's fields.
#define SELECT_SUBMISSIONS                                                                                   \
    "SELECT submissions.id, release, person, attempt, time, digest, machines.name, "                         \
    "iif(answered < asked, 'waiting', 'marked'), NULL, times_marked, version, points, possible, 0, 0 "       \
    "FROM submissions LEFT JOIN machines ON machines.id = machine "

std::vector<Release> CourseworkStore::releases() {
    return read_releases(database_, std::nullopt);
}

std::vector<Release> CourseworkStore::present_releases() {
    return read_releases(database_, std::nullopt, false);
}

std::optional<Release> CourseworkStore::find_release(ReleaseId id) {
    std::vector<Release> found = read_releases(database_, id);
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

ReleaseId CourseworkStore::save_version(const Release& release, const Files& files) {
    ReleaseId id{};
    store_.atomically([&] {
        id = *database_.one<ReleaseId>(
            "INSERT INTO releases VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT DO UPDATE SET "
            "title = excluded.title, version = excluded.version, released = excluded.released, "
            "tests = excluded.tests RETURNING id",
            release.id, release.course, release.course_name, release.exercise, release.title, release.version,
            release.released, to_json(release.tests), to_json(release.terms));
        database_.run("INSERT INTO release_files VALUES (?, ?, ?)", id, release.version, to_json(files));
    });
    return id;
}

Files CourseworkStore::release_files(const Release& release) {
    return from_json<Files>(
        database_
            .one<std::string>("SELECT files FROM release_files WHERE release = ? AND version = ?", release.id,
                              release.version)
            .value());
}

void CourseworkStore::save_terms(ReleaseId id, const std::vector<Terms>& terms) {
    store_.atomically([&] {
        database_.run("UPDATE releases SET withdrawn = ?1, terms = iif(?1, terms, ?2) WHERE id = ?3",
                      terms.empty(), to_json(terms), id);
    });
}

void CourseworkStore::save_extension(ReleaseId id, PersonId person,
                                     const std::optional<Extension>& extension) {
    store_.atomically([&] {
        extension ? database_.run("REPLACE INTO extensions VALUES (?, ?, ?, ?)", id, *extension)
                  : database_.run("DELETE FROM extensions WHERE release = ? AND person = ?", id, person);
    });
}

std::map<CourseId, std::optional<std::string>> CourseworkStore::sections_of(PersonId person) {
    std::map<CourseId, std::optional<std::string>> sections;
    database_.each(
        "SELECT course, section FROM course_students WHERE person = ?",
        [&sections](Query& row) {
            const auto course = row.read<CourseId>();
            sections[course] = row.read<std::optional<std::string>>();
        },
        person);
    return sections;
}

std::string CourseworkStore::login_of(PersonId person) {
    return database_.one<std::string>("SELECT login FROM people WHERE id = ?", person).value_or("");
}

api::SavedWork CourseworkStore::last_saved(ReleaseId id, PersonId person) {
    api::SavedWork last;
    database_.each(
        "SELECT revision, time FROM saved_work WHERE release = ? AND person = ? ORDER BY revision DESC LIMIT "
        "1",
        [&last](Query& row) { last = {row.read<int>(), row.read<Timestamp>()}; }, id, person);
    return last;
}

std::optional<api::SavedWork> CourseworkStore::saved_work(ReleaseId id, PersonId person, int revision) {
    std::optional<api::SavedWork> work;
    database_.each(
        "SELECT time, files FROM saved_work WHERE release = ? AND person = ? AND revision = ?",
        [&](Query& row) {
            work = {revision, row.read<Timestamp>(), from_json<Files>(row.read<std::string>())};
        },
        id, person, revision);
    return work;
}

void CourseworkStore::save_work(ReleaseId id, PersonId person, const api::SavedWork& work) {
    store_.atomically([&] {
        database_.run("INSERT INTO saved_work VALUES (?, ?, ?, ?, ?)", id, person, work.revision, work.time,
                      to_json(work.files));
        database_.run("DELETE FROM saved_work WHERE release = ? AND person = ? AND revision <= ?", id, person,
                      work.revision - kept_revisions);
    });
}

void CourseworkStore::save_check(ReleaseId id, PersonId person, const Outline& outline) {
    database_.run("REPLACE INTO checks VALUES (?, ?, ?)", id, person, to_json(outline));
}

std::map<PersonId, Outline> CourseworkStore::checks(ReleaseId id) {
    std::map<PersonId, Outline> checks;
    database_.each(
        "SELECT person, outline FROM checks WHERE release = ?",
        [&checks](Query& row) {
            const auto person = row.read<PersonId>();
            checks[person] = from_json<Outline>(row.read<std::string>());
        },
        id);
    return checks;
}

SubmissionId CourseworkStore::add_submission(const NewSubmission& submission, const Files& files) {
    SubmissionId id{};
    store_.atomically([&] {
        id = *database_.one<SubmissionId>(
            "INSERT INTO submissions (release, person, time, key, digest, machine, attempt) "
            "VALUES (?1, ?2, ?3, ?4, ?5, ?6, "
            "(SELECT count(*) + 1 FROM submissions WHERE release = ?1 AND person = ?2)) RETURNING id",
            submission);
        database_.run("INSERT INTO submission_files VALUES (?, ?)", id, to_json(files));
    });
    return id;
}

std::optional<SubmissionId> CourseworkStore::find_submission(ReleaseId id, PersonId person,
                                                             const std::string& key) {
    return database_.one<SubmissionId>(
        "SELECT id FROM submissions WHERE release = ? AND person = ? AND key = ?", id, person, key);
}

std::optional<Submission> CourseworkStore::find_submission(SubmissionId id) {
    return database_.one<Submission>(SELECT_SUBMISSIONS "WHERE submissions.id = ?", id);
}

std::vector<Submission> CourseworkStore::submissions(ReleaseId id, std::optional<PersonId> person) {
    return person ? database_.all<Submission>(
                        SELECT_SUBMISSIONS "WHERE release = ? AND person = ? ORDER BY attempt", id, person)
                  : database_.all<Submission>(SELECT_SUBMISSIONS "WHERE release = ? ORDER BY person, attempt",
                                              id);
}

Files CourseworkStore::submission_files(SubmissionId id) {
    return parsed<Files>(
               database_.one<std::string>("SELECT files FROM submission_files WHERE submission = ?", id))
        .value_or(Files());
}

std::optional<Marking> CourseworkStore::marking(SubmissionId id) {
    return parsed<Marking>(
        database_.one<std::string>("SELECT marking FROM markings WHERE submission = ?", id));
}

std::optional<Outline> CourseworkStore::outline(SubmissionId id) {
    return parsed<Outline>(
        database_.one<std::string>("SELECT outline FROM submissions WHERE id = ? AND outline NOTNULL", id));
}

std::vector<MarkingRequest> CourseworkStore::unmarked() {
    return database_.all<MarkingRequest>(
        "SELECT id, release, person, machine, asked FROM submissions WHERE answered < asked "
        "ORDER BY times_marked > 0, row_number() OVER (PARTITION BY person ORDER BY id DESC), id");
}

int CourseworkStore::ask_for_marking(ReleaseId id, std::optional<PersonId> person) {
    int count = 0;
    store_.atomically([&] {
        count = database_.run(
            "UPDATE submissions SET asked = asked + 1 WHERE release = ?1 AND (?2 IS NULL OR person = ?2)", id,
            person);
    });
    return count;
}

bool CourseworkStore::save_marking(const MarkingRequest& request, const Marking& marking) {
    bool is_wanted = false;
    database_.transact(Database::Commit::quick, [&] {
        is_wanted = database_.run("UPDATE submissions SET answered = asked, times_marked = times_marked + 1, "
                                  "version = ?, points = ?, possible = ?, outline = ? "
                                  "WHERE id = ? AND asked = ? AND answered < asked",
                                  marking.version, score_of(marking), to_json(outline_of(marking)),
                                  request.id, request.asked) > 0;
        if (is_wanted) {
            database_.run("REPLACE INTO markings VALUES (?, ?)", request.id, to_json(marking));
        }
    });
    return is_wanted;
}

Person CourseworkStore::marking_person() {
    // No login has brackets, so this one is free.
    database_.run("INSERT INTO people (login, name, role, removed) SELECT '(marking)', '', 'student', 1 "
                  "WHERE NOT EXISTS (SELECT 1 FROM people WHERE login = '(marking)')");
    return *database_.one<Person>("SELECT id, login, name, role FROM people WHERE login = '(marking)'");
}

void CourseworkStore::save_override(ReleaseId id, PersonId person, const std::optional<Override>& given) {
    store_.atomically([&] {
        given ? database_.run("REPLACE INTO overrides VALUES (?, ?, ?, ?, ?, ?)", id, person, *given)
              : database_.run("DELETE FROM overrides WHERE release = ? AND person = ?", id, person);
    });
}

std::optional<Override> CourseworkStore::override_of(ReleaseId id, PersonId person) {
    return database_.one<Override>(
        "SELECT points, comment, instructor, time FROM overrides WHERE release = ? AND person = ?", id,
        person);
}

std::string CourseworkStore::export_person(PersonId person) {
    const std::string login = login_of(person);
    api::PersonalCoursework all;
    for (const Release& release : releases()) {
        api::PersonalWork work{release.course_name, release.exercise};
        for (const Submission& submission : submissions(release.id, person)) {
            const auto marked = marking(submission.id);
            work.submissions.push_back({submission, login, submission_files(submission.id),
                                        marked ? std::optional(as_student_sees(*marked)) : std::nullopt});
        }
        for (int revision = last_saved(release.id, person).revision;
             auto saved = saved_work(release.id, person, revision); --revision) {
            work.saved.push_back(std::move(*saved));
        }
        work.checked = parsed<Outline>(database_.one<std::string>(
            "SELECT outline FROM checks WHERE release = ? AND person = ?", release.id, person));
        if (const auto own = std::ranges::find(release.extensions, person, &Extension::person);
            own != release.extensions.end()) {
            work.extension = *own;
        }
        work.overridden = override_of(release.id, person);
        if (!work.submissions.empty() || !work.saved.empty() || work.checked || work.extension ||
            work.overridden) {
            all.exercises.push_back(std::move(work));
        }
    }
    return to_json(all);
}

void CourseworkStore::erase_person(PersonId person) {
    store_.atomically([&] {
        for (const char* sql :
             {"DELETE FROM submissions WHERE person = ?", "DELETE FROM saved_work WHERE person = ?",
              "DELETE FROM checks WHERE person = ?", "DELETE FROM extensions WHERE person = ?",
              "DELETE FROM overrides WHERE person = ?"}) {
            database_.run(sql, person);
        }
        database_.run("UPDATE overrides SET instructor = '' "
                      "WHERE instructor = (SELECT login FROM people WHERE id = ?)",
                      person);
    });
}

} // namespace warproom
