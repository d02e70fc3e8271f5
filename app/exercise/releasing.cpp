// An instructor's commands that give an exercise to a course.

#include "app/exercise/catalogue.hpp"
#include "app/exercise/commands.hpp"
#include "app/exercise/lab.hpp"
#include "app/exercise/report.hpp"
#include "core/lab/coursework/marks.hpp"
#include "core/lab/coursework/terms.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <sstream>

namespace warproom::exercise {
namespace {

using cli::JsonObject;
using cli::print;

Course course_for(Lab& lab, const std::optional<std::string>& name) {
    const Person me = lab.call(api::WhoAmI{}).person;
    std::vector<Course> courses = lab.call(api::ListCourses{}).courses;
    std::erase_if(courses, [&](const Course& course) {
        return me.role != Role::admin && std::ranges::count(course.instructors, me.id, &Person::id) == 0;
    });
    std::vector<std::string> names;
    for (const Course& course : courses) {
        if (name ? folded(course.name) == folded(*name) : courses.size() == 1) {
            return course;
        }
        names.push_back("'" + course.name + "'");
    }
    throw Failure(Cause::not_found,
                  (name ? "You teach no course '" + *name + "'. " : "") +
                      (courses.empty()
                           ? "There is no course to release to. 'warproom roster import' makes one."
                           : "Choose " + cli::join(names, " or ") + " with --course."));
}

/// "pc1,pc2", or a room's name for all PCs that are seated in it.
std::vector<MachineId> pcs_named(Lab& lab, const std::vector<std::string>& lists) {
    const std::vector<Machine> machines = lab.call(api::GetLab{}).machines;
    std::vector<MachineId> pcs;
    for (const std::string& list : lists) {
        std::istringstream names(list);
        for (std::string name; std::getline(names >> std::ws, name, ',');) {
            name = folded(name.substr(0, name.find_last_not_of(' ') + 1));
            const std::size_t before = pcs.size();
            for (const Machine& machine : machines) {
                if (machine.kind == MachineKind::pc && !name.empty() &&
                    (folded(machine.name) == name || (machine.seat && folded(machine.seat->room) == name))) {
                    pcs.push_back(machine.id);
                }
            }
            if (pcs.size() == before) {
                throw Failure(Cause::not_found, "There is no lab PC or room '" + name +
                                                    "'. 'warproom machine list' shows them.");
            }
        }
    }
    std::ranges::sort(pcs);
    pcs.erase(std::ranges::unique(pcs).begin(), pcs.end());
    return pcs;
}

std::optional<Timestamp> time_in(const std::string& text, const api::Releases& lab, DayEdge edge) {
    return folded(text) == "none"  ? std::nullopt
           : folded(text) == "now" ? std::optional(lab.now)
                                   : std::optional(parse_deadline(text, lab.time_zone, edge));
}

/// Those of the named sections, or with none named all of them, changed as far as the options say.
std::vector<Terms> changed_terms(Lab& lab, std::vector<Terms> terms, const Course& course,
                                 const Options& options) {
    std::vector<std::string> sections = options.all("--section");
    for (std::string& section : sections) {
        for (const Student& student : course.students) {
            section = folded(student.section.value_or("")) == folded(section) ? *student.section : section;
        }
        if (std::ranges::count(terms, section, &Terms::section) == 0) {
            const auto usual = std::ranges::find_if(terms, [](const Terms& one) { return !one.section; });
            terms.push_back(usual != terms.end() ? Terms(*usual) : Terms());
            terms.back().section = section;
        }
    }
    if (terms.empty() || (options.has("--everyone") && std::ranges::all_of(terms, [](const Terms& one) {
                              return one.section.has_value();
                          }))) {
        terms.emplace_back();
    }
    for (Terms& one : terms) {
        const bool is_named =
            one.section ? std::ranges::count(sections, *one.section) > 0 : options.has("--everyone");
        if (!is_named && (!sections.empty() || options.has("--everyone"))) {
            continue;
        }
        for (const auto& [name, time] :
             {std::pair{"--opens", &one.opens}, {"--due", &one.due}, {"--closes", &one.closes}}) {
            if (const auto text = options.text(name)) {
                *time = time_in(*text, lab.releases(), time == &one.opens ? DayEdge::start : DayEdge::end);
            }
        }
        one.late_percent = options.number("--late-penalty").value_or(one.late_percent);
        if (const auto exam = options.text("--exam")) {
            one.exam_pcs = exam == "none" ? std::vector<MachineId>() : pcs_named(lab, options.all("--exam"));
        }
    }
    return terms;
}

std::string terms_text(const Terms& terms, const std::string& zone) {
    std::string text = terms.opens ? "opens " + format_deadline(*terms.opens, zone) : "open";
    text += terms.due ? ", due " + format_deadline(*terms.due, zone) : ", with no deadline";
    text += terms.late_percent > 0 ? ", then " + format_points(terms.late_percent) + "% off a day" : "";
    text += terms.closes ? ", closes " + format_deadline(*terms.closes, zone) : "";
    const std::size_t pcs = terms.exam_pcs.size();
    return text + (pcs == 0 ? "" : ", an exam on " + std::to_string(pcs) + (pcs == 1 ? " PC" : " PCs"));
}

std::string audience_of(const Terms& terms, const Release& release) {
    return terms.section.value_or(release.terms.size() > 1 ? "everyone else" : "everyone");
}

void print_release(const Release& release, bool is_new_version, const std::string& zone, bool json) {
    if (json) {
        return print(JsonObject()
                         .add("id", release.exercise)
                         .add("release", number(release.id))
                         .add("course", release.course_name)
                         .add("version", release.version)
                         .add("new_version", is_new_version)
                         .add("withdrawn", release.withdrawn)
                         .text());
    }
    print("Version " + std::to_string(release.version) + " of '" + release.exercise + "' is " +
          (release.withdrawn ? "withdrawn from '" : "released in '") + release.course_name + "'.");
    for (const Terms& terms : release.withdrawn ? std::vector<Terms>() : release.terms) {
        print("  " + audience_of(terms, release) + ": " + terms_text(terms, zone));
    }
    if (is_new_version && release.unmarked > 0) {
        print("What has been handed in is being marked again.");
    }
}

} // namespace

bool release_exercise(const Options& options) {
    const std::string& subject = options.operands.at(0);
    // A student's folder that has the exercise's name does not hide the id.
    std::optional<Path> folder;
    if (is_whole_exercise(subject) || subject.find_first_of("./") != std::string::npos) {
        folder = subject;
    }
    const std::string id = folder ? load_exercise(*folder).id : subject;

    Lab lab;
    std::optional<Release> before = lab.find_release(id, options);
    const bool is_in_course = before && before->course;
    const Course course = course_for(lab, is_in_course ? before->course_name : options.text("--course"));
    before = is_in_course ? before : std::nullopt;
    const std::string& zone = lab.releases().time_zone;
    const std::vector<Terms> terms =
        changed_terms(lab, before ? before->terms : std::vector<Terms>(), course, options);
    if (before && !folder) {
        print_release(lab.call(api::SetTerms{before->id, terms}), false, zone, options.json);
        return true;
    }

    folder = folder ? folder : BundledCourse::folder_of(id);
    if (!folder) {
        throw Failure(Cause::not_found, "'" + subject +
                                            "' is not an exercise's folder. Name one, or choose " +
                                            cli::join(BundledCourse::ids(), " or ") + ".");
    }
    api::ReleaseExercise request{course.id, read_exercise_files(*folder), terms, true};
    check_release_size(request.files);
    lab.call(request); // so that a wrong date is refused before the tests run
    require_verified(read_exercise(request.files, ""), options);
    request.dry_run = false;
    lab.insist(true);
    const Release release = lab.call(request);
    print_release(release, !before || before->version != release.version, zone, options.json);
    return true;
}

bool list_releases(const Options& options) {
    Lab lab(options);
    api::Releases list = lab.releases();
    if (const auto course = options.text("--course")) {
        std::erase_if(list.releases,
                      [&](const Release& one) { return folded(one.course_name) != folded(*course); });
    }
    std::vector<cli::Row> rows;
    for (const Release& release : list.releases) {
        for (const Terms& terms : release.terms) {
            rows.push_back({release.exercise, release.course_name, std::to_string(release.version),
                            std::to_string(release.students),
                            release.unmarked > 0 ? std::to_string(release.unmarked) : "",
                            audience_of(terms, release),
                            release.withdrawn ? "withdrawn" : terms_text(terms, list.time_zone)});
        }
    }
    options.json ? print(to_json(list))
                 : print_used_columns({"ID", "COURSE", "VERSION", "HANDED IN", "UNMARKED", "FOR", "TERMS"},
                                      rows, "Nothing is released. 'warproom exercise release' does that.");
    return true;
}

bool withdraw_release(const Options& options) {
    Lab lab;
    const Release release = lab.release(options);
    std::vector<Terms> terms =
        options.has("--section") && !release.withdrawn ? release.terms : std::vector<Terms>();
    for (const std::string& section : options.all("--section")) {
        if (std::erase_if(terms, [&](const Terms& one) {
                return folded(one.section.value_or("")) == folded(section);
            }) == 0) {
            throw Failure(Cause::not_found, "'" + section + "' has no terms of its own for '" +
                                                release.exercise +
                                                "'. 'warproom exercise releases' shows who has.");
        }
    }
    print_release(lab.call(api::SetTerms{release.id, terms}), false, lab.releases().time_zone, options.json);
    return true;
}

bool extend_deadline(const Options& options) {
    Lab lab;
    const api::Grid grid = lab.call(api::GetGrid{lab.release(options).id});
    const MarkRow& row = row_of(grid, options.operands.at(1));
    const api::Extend request{
        grid.release.id, row.person.id, time_in(options.operands.at(2), lab.releases(), DayEdge::end),
        time_in(options.text("--opens").value_or("none"), lab.releases(), DayEdge::start)};
    const auto terms = terms_for(lab.call(request), row.person.id, row.section).value_or(Terms());
    print(options.json ? JsonObject()
                             .add("id", grid.release.exercise)
                             .add("login", row.person.login)
                             .add("opens", whole_seconds(terms.opens))
                             .add("due", whole_seconds(terms.due))
                             .text()
                       : row.person.login + ": " + terms_text(terms, grid.time_zone));
    return true;
}

} // namespace warproom::exercise
