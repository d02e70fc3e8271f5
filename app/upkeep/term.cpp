#include "app/upkeep/commands.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>

namespace warproom::upkeep {
namespace {

using cli::print;

std::string course_names(const ArchivedTerm& term) {
    std::vector<std::string> names;
    names.reserve(term.courses.size());
    for (const ArchivedCourse& course : term.courses) {
        names.push_back("'" + term.own_name(course.name) + "'");
    }
    return cli::join(names);
}

std::vector<CourseId> courses_named(HubClient& hub, const std::vector<std::string>& names) {
    const std::vector<Course> courses = hub.call(api::ListCourses{}).courses;
    std::vector<CourseId> ids;
    for (const std::string& name : names) {
        const auto found =
            std::ranges::find(courses, folded(name), [](auto& one) { return folded(one.name); });
        if (found == courses.end()) {
            throw Failure(Cause::not_found,
                          "There is no course '" + name + "'. `warproom course list` shows them.");
        }
        ids.push_back(found->id);
    }
    return ids;
}

} // namespace

void list_terms(const Arguments& arguments) {
    const api::ArchivedTerms all = cli::open_lab(asking_home()).client().call(api::ListTerms{});
    if (arguments.has("--json")) {
        print(to_json(all));
        return;
    }
    std::vector<cli::Row> rows;
    rows.reserve(all.terms.size());
    for (const ArchivedTerm& term : all.terms) {
        rows.push_back({term.name, day_of(term.started), day_of(term.ended), std::to_string(term.students),
                        std::to_string(term.submissions), course_names(term)});
    }
    cli::print_table({"TERM", "FROM", "TO", "STUDENTS", "SUBMISSIONS", "COURSES"}, rows,
                     "No term is archived. 'warproom term archive NAME' ends this one.");
}

void archive_term(const Arguments& arguments) {
    const LabAccess access = cli::open_lab(asking_home());
    HubClient hub = access.client();
    const bool is_dry = arguments.has("--dry-run") || !arguments.has("--yes");
    const api::TermEnding ending = hub.call(
        api::ArchiveTerm{arguments.operands.front(), courses_named(hub, arguments.all("--keep")), is_dry});
    const ArchivedTerm& term = ending.term;
    if (arguments.has("--json")) {
        print(to_json(ending));
    } else {
        print((is_dry ? "Would archive " : "Archived ") + course_names(term) + " as the term '" + term.name +
              "', with " + counted(term.releases, "release") + " and " +
              counted(term.submissions, "submission") + ".");
        print((is_dry ? "Would close " : "Closed ") +
              counted(ending.signed_out, "student's account", "students' accounts") +
              (is_dry ? ", and remove " : ", and removed ") + counted(ending.assignments, "assignment") +
              ".");
    }
    if (!is_dry) {
        cli::say("The next term starts with `warproom roster import`. `warproom marks` and `warproom stats` "
                 "read this one with --term.");
    } else if (!arguments.has("--dry-run")) {
        throw Failure(Cause::bad_input, "Nothing was changed, as this cannot be undone. Take a backup, and "
                                        "add --yes.");
    }
}

void recall_student(const Arguments& arguments) {
    const Person person =
        cli::open_lab(asking_home()).client().call(api::RecallStudent{arguments.operands.front()});
    print(arguments.has("--json")
              ? to_json(person)
              : person.login + " can sign in again, and has no course or assignment yet.");
}

} // namespace warproom::upkeep
