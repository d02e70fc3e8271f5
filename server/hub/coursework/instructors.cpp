#include "server/hub/coursework/instructors.hpp"

#include "core/failure/require.hpp"
#include "core/formats/exercise_files.hpp"
#include "core/lab/coursework/marks.hpp"
#include "core/lab/coursework/terms.hpp"
#include "core/lab/naming.hpp"
#include "core/store/upkeep/term_store.hpp"
#include "server/hub/assignments.hpp"
#include "server/hub/clocks.hpp"

#include <algorithm>
#include <set>

namespace warproom {
namespace {

std::string subject_of(const Release& release) {
    return (release.course_name.empty() ? "" : release.course_name + ", ") + release.exercise;
}

void check_section(const std::string& section, const std::vector<Student>& students, const Release& release) {
    std::set<std::string> known;
    for (const Student& student : students) {
        if (student.section) {
            known.insert(*student.section);
        }
    }
    if (known.contains(section) || std::ranges::count(release.terms, section, &Terms::section) > 0) {
        return;
    }
    std::string list;
    for (const std::string& name : known) {
        list += (list.empty() ? "It has '" : "', '") + name;
    }
    throw Failure(Cause::bad_input, "'" + release.course_name + "' has no section '" +
                                        plain_text(section, 80) + "'. " +
                                        (known.empty() ? "Release it to the whole course." : list + "'."));
}

std::vector<std::optional<Verdict>> verdicts_in(const std::optional<Outline>& outline,
                                                const Release& release) {
    std::vector<std::optional<Verdict>> verdicts(release.tests.size());
    for (std::size_t index = 0; outline && index < verdicts.size(); ++index) {
        const auto found = std::ranges::find(outline->tests, release.tests[index].name, &TestVerdict::name);
        verdicts[index] = found != outline->tests.end() ? std::optional(found->verdict) : std::nullopt;
    }
    return verdicts;
}

} // namespace

void Instructors::change(const Caller& caller, const char* action, const std::function<std::string()>& act) {
    audited(core_.store, caller, action, act);
    core_.announce(api::Change::exercises);
    marker_.wake();
}

void Instructors::check(const std::vector<Terms>& terms, const Release& release) {
    check_terms(terms);
    const auto students =
        release.course ? core_.store.course(*release.course).students : std::vector<Student>();
    for (const Terms& one : terms) {
        if (one.section) {
            check_section(*one.section, students, release);
        }
        for (const MachineId id : one.exam_pcs) {
            const EnrolledMachine* pc = core_.fleet.find(id);
            if (pc == nullptr || pc->machine.kind != MachineKind::pc) {
                throw Failure(Cause::not_found, "There is no lab PC with the id " +
                                                    std::to_string(number(id)) +
                                                    ". `warproom machine list` shows them.");
            }
        }
    }
}

std::string Instructors::describe(const std::vector<Terms>& terms) const {
    std::string text;
    for (const Terms& one : terms) {
        text += "; " + one.section.value_or("everyone");
        for (const auto& [word, time] :
             {std::pair{", opens ", one.opens}, {", due ", one.due}, {", closes ", one.closes}}) {
            text += time ? word + format_deadline(*time, core_.assignments.time_zone()) : "";
        }
        text += one.late_percent > 0 ? ", late " + format_points(one.late_percent) + "% a day" : "";
        text += one.is_exam() ? ", exam on " + std::to_string(one.exam_pcs.size()) + " PCs" : "";
    }
    return text;
}

std::vector<Student> Instructors::students_of(const Release& release) {
    std::vector<Student> students;
    if (release.course) {
        students = core_.store.course(*release.course).students;
    } else {
        for (const Person& person : core_.store.people()) {
            students.push_back({person});
        }
    }
    std::erase_if(students, [&](const Student& student) {
        return !shelf_.terms_of(release, student.person.id) &&
               store_.submissions(release.id, student.person.id).empty();
    });
    return students;
}

Person Instructors::student_of(const Release& release, PersonId id) {
    for (const Student& student : students_of(release)) {
        if (student.person.id == id) {
            return student.person;
        }
    }
    throw Failure(Cause::not_found, "'" + release.exercise + "' goes to nobody with the id " +
                                        std::to_string(number(id)) +
                                        ". `warproom marks show` lists its students.");
}

api::Releases Instructors::handle(const api::ListReleases&, const Caller& caller) {
    api::Releases list{shelf_.releases(), time_now(), core_.assignments.time_zone()};
    std::erase_if(list.releases,
                  [&](const Release& release) { return !shelf_.is_taught_by(release, caller); });
    return list;
}

Release Instructors::handle(const api::ReleaseExercise& request, const Caller& caller) {
    const Course course = course_in_reach(core_.store, caller, request.course);
    check_release_size(request.files);
    const Exercise exercise = read_exercise(request.files, "");
    check_hidden_answers_differ(exercise.tests);
    check_work_files(exercise.starter);
    require(!request.terms.empty(), "The field 'terms' must say to whom it goes. [{}] is the whole course.");

    Release release{.course = course.id, .course_name = course.name, .exercise = exercise.id};
    for (const Release& known : shelf_.releases()) {
        if (known.course == course.id && known.exercise == exercise.id) {
            release = known;
        }
    }
    check(request.terms, release);
    if (request.dry_run) {
        return release;
    }
    change(caller, "exercise.release", [&] {
        const ReleaseId id = shelf_.put(release, request.files);
        store_.save_terms(id, request.terms);
        release = *store_.find_release(id);
        return subject_of(release) + ": version " + std::to_string(release.version) + describe(request.terms);
    });
    return release;
}

Release Instructors::handle(const api::SetTerms& request, const Caller& caller) {
    const Release release = shelf_.taught_release(request.id, caller);
    TermStore(core_.store).require_present(release.course.value_or(CourseId{}));
    check(request.terms, release);
    change(caller, request.terms.empty() ? "exercise.withdraw" : "exercise.terms", [&] {
        store_.save_terms(release.id, request.terms);
        return subject_of(release) + describe(request.terms);
    });
    return *store_.find_release(release.id);
}

Release Instructors::handle(const api::Extend& request, const Caller& caller) {
    const Release release = shelf_.taught_release(request.id, caller);
    const Person student = student_of(release, request.person);
    TermStore(core_.store).require_present(release.course.value_or(CourseId{}));
    std::optional<Extension> extension;
    if (request.due) {
        check_extension(extension.emplace(Extension{student.id, *request.due, request.opens}));
        Release plain = release;
        plain.extensions.clear();
        const auto usual = shelf_.terms_of(plain, student.id);
        if (!usual || !usual->due || (!request.opens && *request.due <= *usual->due)) {
            throw Failure(Cause::bad_input,
                          "That is no extension: for '" + student.login + "' it is " +
                              (usual && usual->due
                                   ? "due on " + format_deadline(*usual->due, core_.assignments.time_zone()) +
                                         " already. Give a later time."
                                   : "never due. Give the release a deadline first."));
        }
    }
    change(caller, "exercise.extend", [&] {
        store_.save_extension(release.id, student.id, extension);
        return subject_of(release) + ": " + student.login +
               (extension ? " until " + format_deadline(extension->due, core_.assignments.time_zone())
                          : " has no extension");
    });
    return *store_.find_release(release.id);
}

api::Grid Instructors::handle(const api::GetGrid& request, const Caller& caller) {
    api::Grid grid{.release = shelf_.taught_release(request.id, caller),
                   .time_zone = core_.assignments.time_zone()};
    const Release& release = grid.release;
    const std::vector<KnownPerson> people = core_.store.known_people();
    const std::map<PersonId, Outline> checks = store_.checks(release.id);
    std::vector<Progress> progress;
    for (const Student& student : students_of(release)) {
        const PersonId id = student.person.id;
        const KnownPerson& known = *std::ranges::find(people, id, [](auto& one) { return one.person.id; });
        std::vector<Submission> attempts = store_.submissions(release.id, id);
        marker_.describe(attempts);
        MarkRow row{student.person,
                    student.section,
                    known.email,
                    known.student_id,
                    shelf_.terms_of(release, id).value_or(Terms()).due,
                    shelf_.mark_of(release, id, attempts)};
        const Submission* last_marked = nullptr;
        for (const Submission& attempt : attempts) {
            row.shown = !row.mark.best || attempt.id == row.mark.best ? attempt : row.shown;
            last_marked = attempt.points ? &attempt : last_marked;
        }
        const auto check = checks.contains(id) ? std::optional(checks.at(id)) : std::nullopt;
        row.verdicts = verdicts_in(row.mark.best ? store_.outline(*row.mark.best) : check, release);
        row.checked = !row.mark.best && check ? std::optional(check->time) : std::nullopt;
        if (last_marked != nullptr && (!check || check->time < last_marked->time)) {
            progress.push_back(
                {student.person.login, store_.outline(last_marked->id).value(), last_marked->id});
        } else if (check) {
            progress.push_back({student.person.login, *check});
        }
        grid.rows.push_back(std::move(row));
    }
    grid.errors = common_errors(progress);
    return grid;
}

api::Remarking Instructors::handle(const api::Remark& request, const Caller& caller) {
    const Release release = shelf_.taught_release(request.id, caller);
    const std::string whose = request.person ? student_of(release, *request.person).login : "everyone";
    api::Remarking done;
    change(caller, "marks.remark", [&] {
        done.submissions = store_.ask_for_marking(release.id, request.person);
        return subject_of(release) + ": " + whose;
    });
    marker_.start_afresh();
    return done;
}

Mark Instructors::handle(const api::OverrideMark& request, const Caller& caller) {
    const Release release = shelf_.taught_release(request.id, caller);
    const Person student = student_of(release, request.person);
    std::optional<Override> given;
    if (request.points) {
        if (*request.points < 0 || *request.points > release.possible) {
            throw Failure(Cause::bad_input, "A mark for '" + release.exercise + "' must be from 0 to " +
                                                format_points(release.possible) + " points.");
        }
        given = {*request.points, plain_text(request.comment, 2000), caller.person->login, time_now()};
        require(given->comment.find_first_not_of(' ') != std::string::npos && request.comment.size() <= 2000,
                "An override needs a comment of at most 2000 bytes, which tells the student why.");
    }
    change(caller, "marks.override", [&] {
        store_.save_override(release.id, student.id, given);
        return subject_of(release) + ": " + student.login +
               (given ? " gets " + format_points(given->points) : " has no override");
    });
    std::vector<Submission> attempts = store_.submissions(release.id, student.id);
    return shelf_.mark_of(release, student.id, attempts);
}

} // namespace warproom
