// Courses, the ways into their students' accounts, and the audit log.

#include "app/cli/lab/visit.hpp"
#include "core/lab/naming.hpp"

#include <unistd.h>

#include <set>

namespace warproom::cli {
namespace {

// Seven lines each, on a page of sixty.
constexpr std::size_t slips_on_a_page = 8;

std::vector<std::string> logins(const std::vector<Person>& people) {
    std::vector<std::string> all;
    all.reserve(people.size());
    for (const Person& person : people) {
        all.push_back(person.login);
    }
    return all;
}

std::vector<std::string> sections(const Course& course) {
    std::set<std::string> names;
    for (const Student& student : course.students) {
        if (student.section) {
            names.insert(*student.section);
        }
    }
    return {names.begin(), names.end()};
}

JsonObject json(const Course& course) {
    std::vector<JsonObject> students;
    students.reserve(course.students.size());
    for (const Student& student : course.students) {
        students.push_back(LabView::json(student.person)
                               .add("section", student.section)
                               .add("has_password", student.has_password));
    }
    return JsonObject()
        .add("id", number(course.id))
        .add("name", course.name)
        .add("instructors", logins(course.instructors))
        .add("sections", sections(course))
        .add("students", students);
}

JsonObject json(const api::FirstCode& made) {
    return JsonObject()
        .add("login", made.person.login)
        .add("name", made.person.name)
        .add("section", made.section)
        .add("code", made.code)
        .add("expires", format_utc(made.expires));
}

std::string slip(const api::FirstCode& made, const std::string& course) {
    return made.person.name + (course.empty() ? "" : ", " + course) +
           (made.section ? ", " + *made.section : "") + "\n  Login:       " + made.person.login +
           "\n  First code:  " + made.code + "   (works once, until " +
           format_local(made.expires).substr(0, 16) + ")\n  At a lab PC, run 'warproom login " +
           made.person.login + " --first-code' and choose a password.";
}

void print_sheet(const api::FirstCodes& sheet) {
    std::size_t printed = 0;
    for (const api::FirstCode& made : sheet.codes) {
        const bool new_page = printed > 0 && printed % slips_on_a_page == 0 && ::isatty(STDOUT_FILENO) == 0;
        print((new_page ? "\f\n" : "\n") + slip(made, sheet.course) + "\n\n" + std::string(78, '-'));
        ++printed;
    }
    if (!sheet.unused.empty()) {
        say("Students left out because their earlier code still works: " +
            std::to_string(sheet.unused.size()) + ". --renew replaces those codes.");
    }
    if (!sheet.withheld.empty()) {
        say("Left out, because their accounts do not belong to your courses alone: " +
            join(logins(sheet.withheld)) +
            ". An admin gives each a code with 'warproom person reset LOGIN'.");
    }
    if (sheet.codes.empty() && sheet.unused.empty() && sheet.withheld.empty()) {
        say("No student of " + sheet.course +
            " needs a first code. 'warproom person reset LOGIN' helps one "
            "who has forgotten their password.");
    }
}

} // namespace

Course find_course(Visit& visit, const std::string& name) {
    std::vector<std::string> known;
    for (Course& course : visit.hub.call(api::ListCourses{}).courses) {
        if (folded(course.name) == folded(name)) {
            return std::move(course);
        }
        known.push_back("'" + course.name + "'");
    }
    throw Failure(Cause::not_found, "You have no course '" + name + "'. " +
                                        (known.empty() ? "'warproom roster import' makes one."
                                                       : "You have " + join(known) + "."));
}

void list_courses(Format format) {
    std::vector<JsonObject> objects;
    std::vector<Row> rows;
    for (const Course& course : Visit().hub.call(api::ListCourses{}).courses) {
        objects.push_back(json(course));
        rows.push_back({course.name, join(logins(course.instructors), ", "),
                        std::to_string(course.students.size()), join(sections(course), ", ")});
    }
    format == Format::json ? print(JsonObject().add("courses", objects).text())
                           : print_table({"COURSE", "INSTRUCTORS", "STUDENTS", "SECTIONS"}, rows,
                                         "You have no courses. 'warproom roster import' makes one.");
}

void show_course(const std::string& name, Format format) {
    Visit visit;
    const Course course = find_course(visit, name);
    std::vector<Row> rows;
    rows.reserve(course.students.size());
    for (const auto& [person, section, has_password] : course.students) {
        rows.push_back(
            {person.login, person.name, section.value_or(""), has_password ? "chosen" : "not yet"});
    }
    format == Format::json
        ? print(JsonObject().add("course", json(course)).text())
        : print_table({"LOGIN", "NAME", "SECTION", "PASSWORD"}, rows,
                      course.name + " has no students. 'warproom roster import' adds them.");
}

void set_course(const std::string& name, const std::vector<std::string>& instructors, Format format) {
    Visit visit;
    api::SaveCourse request{.name = name};
    for (const std::string& login : instructors) {
        request.instructors.push_back(visit.lab.find_person(login).id);
    }
    const Course course = visit.hub.call(request);
    answer(format, JsonObject().add("course", json(course)),
           course.name + " is taught by " + join(logins(course.instructors)) + ".");
}

void remove_course(const std::string& name, Format format) {
    Visit visit;
    const Course course = find_course(visit, name);
    visit.hub.call(api::RemoveCourse{course.id});
    answer(format, JsonObject().add("removed", json(course)),
           "Removed " + course.name + ". Its people keep their accounts and their runs.");
}

void place_student(const std::string& name, const std::string& login,
                   const std::optional<std::string>& section, Format format) {
    Visit visit;
    const Course course = find_course(visit, name);
    visit.hub.call(api::PlaceStudent{course.id, visit.lab.find_person(login).id, section});
    answer(format, JsonObject().add("course", json(find_course(visit, name))),
           login + " is in " + course.name + (section ? ", section " + *section : "") + ".");
}

void drop_student(const std::string& name, const std::string& login, Format format) {
    Visit visit;
    const Course course = find_course(visit, name);
    for (const Student& student : course.students) {
        if (folded(student.person.login) == folded(login)) {
            visit.hub.call(api::DropStudent{course.id, student.person.id});
            answer(format, JsonObject().add("dropped", LabView::json(student.person)),
                   "Dropped " + login + " from " + course.name + ". They keep their account and their runs.");
            return;
        }
    }
    throw Failure(Cause::not_found, "'" + login + "' is not in " + course.name +
                                        ". 'warproom course show' lists those who are.");
}

void make_first_codes(const std::string& name, const std::optional<std::string>& section, bool renew,
                      Format format) {
    Visit visit;
    const api::FirstCodes sheet =
        visit.hub.call(api::MakeFirstCodes{find_course(visit, name).id, section, renew});
    std::vector<JsonObject> codes;
    codes.reserve(sheet.codes.size());
    for (const api::FirstCode& made : sheet.codes) {
        codes.push_back(json(made));
    }
    format == Format::text ? print_sheet(sheet)
                           : print(JsonObject()
                                       .add("codes", codes)
                                       .add("unused", logins(sheet.unused))
                                       .add("withheld", logins(sheet.withheld))
                                       .text());
}

void reset_password(const std::string& login, Format format) {
    Visit visit;
    const api::FirstCode made = visit.hub.call(api::ResetPassword{visit.lab.find_person(login).id});
    answer(format, json(made), slip(made, ""));
}

void revoke_tokens(const std::string& login, Format format) {
    Visit visit;
    const Person& person = visit.lab.find_person(login);
    visit.hub.call(api::RevokeTokens{person.id});
    answer(format, JsonObject().add("signed_out", LabView::json(person)),
           "Signed " + person.login + " out everywhere, and cancelled their unused codes.");
}

void show_audit_log(std::optional<int> last, Format format) {
    std::vector<JsonObject> objects;
    std::vector<Row> rows;
    const api::GetAuditLog request = last ? api::GetAuditLog{*last} : api::GetAuditLog{};
    for (const AuditEntry& entry : Visit().hub.call(request).entries) {
        objects.push_back(JsonObject()
                              .add("time", format_utc(entry.time))
                              .add("person", entry.person)
                              .add("address", entry.address)
                              .add("action", entry.action)
                              .add("subject", entry.subject));
        const std::string brief = plain_text(entry.subject, 100);
        rows.push_back({format_local(entry.time), entry.person.value_or("-"), entry.address, entry.action,
                        brief + (brief.size() < entry.subject.size() ? "..." : "")});
    }
    format == Format::json
        ? print(JsonObject().add("entries", objects).text())
        : print_table({"TIME", "WHO", "FROM", "ACTION", "SUBJECT"}, rows, "The audit log is empty.");
}

} // namespace warproom::cli
