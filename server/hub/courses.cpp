#include "server/hub/courses.hpp"

#include "core/lab/naming.hpp"
#include "server/hub/clocks.hpp"

#include <algorithm>

namespace warproom {
namespace {

const Student* find_student(const Course& course, const std::optional<Person>& person) {
    const auto found = std::ranges::find_if(
        course.students, [&](const Student& student) { return person && student.person.id == person->id; });
    return found != course.students.end() ? &*found : nullptr;
}

bool is_listed(const std::vector<RosterMatch>& matches, const Student& student) {
    return std::ranges::any_of(matches, [&](const RosterMatch& match) {
        return match.known && match.known->id == student.person.id;
    });
}

/// A roster that says nothing of sections leaves them as they are.
void keep_sections(const Course& course, std::vector<RosterMatch>& matches) {
    if (std::ranges::none_of(matches,
                             [](const RosterMatch& match) { return match.entry.section.has_value(); })) {
        for (auto& [entry, known] : matches) {
            const Student* student = find_student(course, known);
            entry.section = student != nullptr ? student->section : std::nullopt;
        }
    }
}

RosterChanges compare(const Course& course, const std::vector<RosterMatch>& matches) {
    RosterChanges changes{course.name};
    for (const auto& [entry, known] : matches) {
        RosterChange change{known ? known->login : *entry.login, entry.name ? *entry.name : known->name,
                            entry.section, std::nullopt, !known};
        const Student* before = find_student(course, known);
        if (before == nullptr) {
            changes.added.push_back(change);
        } else if (before->section == entry.section) {
            changes.kept.push_back(change);
        } else {
            change.previous_section = before->section;
            changes.moved.push_back(change);
        }
    }
    for (const Student& student : course.students) {
        if (!is_listed(matches, student)) {
            changes.dropped.push_back({student.person.login, student.person.name, student.section});
        }
    }
    return changes;
}

std::string summary(const RosterChanges& changes) {
    std::string text = changes.course + ": " + std::to_string(changes.kept.size()) + " kept";
    for (const auto& [verb, people] : {std::pair{"; added", &changes.added},
                                       {"; moved", &changes.moved},
                                       {"; dropped", &changes.dropped}}) {
        text += people->empty() ? "" : verb;
        for (const RosterChange& person : *people) {
            text += " " + person.login;
        }
    }
    return text;
}

} // namespace

void Courses::change(const Caller& caller, const char* action, const std::function<std::string()>& act) {
    audited(store_, caller, action, act);
    announce_(api::Change::lab);
    announce_(api::Change::runs); // an instructor may now reach other people's
}

api::CourseList Courses::handle(const api::ListCourses&, const Caller& caller) {
    api::CourseList list;
    for (Course& course : store_.courses()) {
        if (teaches(caller, course)) {
            list.courses.push_back(std::move(course));
        } else if (const Student* own = find_student(course, caller.person)) {
            list.courses.push_back({course.id, course.name, course.instructors, {*own}});
        }
    }
    return list;
}

Course Courses::handle(const api::SaveCourse& request, const Caller& caller) {
    check_course_name(request.name);
    std::string logins;
    for (const PersonId id : request.instructors) {
        const Person person = store_.person(id);
        if (person.role == Role::student) {
            throw Failure(Cause::bad_input,
                          "'" + person.login +
                              "' is a student, and cannot teach a course. Add an instructor "
                              "with `warproom person add LOGIN --role instructor`.");
        }
        logins += " " + person.login;
    }
    Course course;
    change(caller, "course.set", [&] {
        course = store_.save_course(request.name, request.instructors);
        return course.name + ": taught by" + (logins.empty() ? " nobody" : logins);
    });
    return course;
}

api::Done Courses::handle(const api::RemoveCourse& request, const Caller& caller) {
    const Course course = store_.course(request.id);
    change(caller, "course.remove", [&] {
        store_.remove_course(course.id);
        return course.name;
    });
    return {};
}

api::Done Courses::handle(const api::PlaceStudent& request, const Caller& caller) {
    const Course course = course_in_reach(store_, caller, request.id);
    const Person person = person_in_reach(store_, caller, request.person);
    if (request.section) {
        check_section_name(*request.section);
    }
    change(caller, "course.add", [&] {
        if (holds_account(store_, caller, person.id)) {
            store_.entrust(course.id, person.id);
        }
        store_.place_student(course.id, person.id, request.section, time_now());
        return course.name + ": " + person.login + (request.section ? " in " + *request.section : "");
    });
    return {};
}

api::Done Courses::handle(const api::DropStudent& request, const Caller& caller) {
    const Course course = course_in_reach(store_, caller, request.id);
    change(caller, "course.drop", [&] {
        if (!store_.drop_student(course.id, request.person)) {
            throw Failure(Cause::not_found, "That person is not a student of '" + course.name +
                                                "'. `warproom course show` lists those who are.");
        }
        return course.name + ": " + store_.person(request.person).login;
    });
    return {};
}

RosterChanges Courses::handle(const api::ImportRoster& request, const Caller& caller) {
    check_course_name(request.course);
    const std::optional<Course> found = store_.find_course(request.course);
    if (found && !teaches(caller, *found)) {
        throw Failure(Cause::forbidden,
                      "You do not teach '" + found->name +
                          "'. Choose another name, or ask an admin to make you its instructor.");
    }
    Course course = found.value_or(Course{.name = request.course});
    std::vector<RosterMatch> matches = match_roster(request.entries, store_.known_people());
    keep_sections(course, matches);
    RosterChanges changes = compare(course, matches);
    changes.new_course = !found;
    if (!request.dry_run) {
        change(caller, "roster.import", [&] {
            if (!found) {
                course = store_.save_course(course.name, caller.is_admin() ? std::vector<PersonId>()
                                                                           : std::vector{caller.person->id});
            }
            apply(course, matches, caller);
            return summary(changes);
        });
    }
    return changes;
}

void Courses::apply(const Course& course, const std::vector<RosterMatch>& matches, const Caller& caller) {
    for (const auto& [entry, known] : matches) {
        const Person person = known ? *known : store_.add_person(*entry.login, *entry.name, Role::student);
        // Anyone can write any login in a roster, so naming an account gives no hold on it.
        const bool held = !known || holds_account(store_, caller, person.id);
        if (held) {
            store_.entrust(course.id, person.id);
        }
        store_.place_student(course.id, person.id, entry.section, time_now());
        if (person.role == Role::student && (held || holds_account(store_, caller, person.id))) {
            store_.describe_person(person.id, entry);
        }
    }
    for (const Student& student : course.students) {
        if (!is_listed(matches, student)) {
            store_.drop_student(course.id, student.person.id);
        }
    }
}

} // namespace warproom
