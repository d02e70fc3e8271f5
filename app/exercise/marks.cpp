// `warproom marks`.

#include "core/lab/coursework/marks.hpp"

#include "app/exercise/commands.hpp"
#include "app/exercise/lab.hpp"
#include "app/exercise/report.hpp"
#include "core/formats/gradebook.hpp"
#include "core/formats/sheet_text.hpp"
#include "core/lab/coursework/terms.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <thread>

namespace warproom::exercise {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using cli::JsonObject;
using cli::print;
using cli::say;

std::string letters_of(const MarkRow& row) {
    std::string letters;
    for (const std::optional<Verdict>& verdict : row.verdicts) {
        letters += verdict ? ".WSETC-?"[static_cast<int>(*verdict)] : '_';
    }
    return letters.find_first_not_of('_') == std::string::npos ? "" : letters;
}

std::string notes_on(const MarkRow& row) {
    return row.mark.overridden                     ? "overridden: " + row.mark.overridden->comment
           : row.shown && row.shown->delay         ? *row.shown->delay
           : row.checked && row.mark.attempts == 0 ? "their own check; not handed in"
           : row.shown && row.shown->days_late > 0 ? lateness_text(*row.shown).substr(2)
                                                   : "";
}

bool is_settled(const MarkRow& row) {
    return row.mark.unmarked == 0 || row.mark.overridden;
}

/// Marks that are about to be made are worth a short wait.
api::Grid settled_grid(Lab& lab, ReleaseId id) {
    for (int tries = 0;; ++tries) {
        api::Grid grid = lab.call(api::GetGrid{id});
        const auto is_under_way = [](const MarkRow& row) {
            return !is_settled(row) && !(row.shown && row.shown->delay);
        };
        if (tries == 60 || std::ranges::none_of(grid.rows, is_under_way)) {
            return grid;
        }
        if (tries == 0) {
            say("waiting for '" + grid.release.exercise + "' to be marked");
        }
        std::this_thread::sleep_for(1s);
    }
}

std::string read_gradebook(const Path& file) {
    const auto bytes = fs::is_directory(file) ? std::nullopt : read_file(file);
    if (!bytes) {
        throw Failure(Cause::not_found,
                      "There is no file " + file.string() + ". Name the gradebook that you downloaded.");
    }
    return *bytes;
}

std::string csv_row(const api::Grid& grid, const MarkRow& row) {
    const std::optional<Submission>& shown = row.shown;
    const char* status = row.mark.overridden ? "overridden"
                         : !is_settled(row)  ? "being marked"
                         : row.mark.points   ? "marked"
                                             : "not handed in";
    return csv_line(
        {inert_text(row.person.login), inert_text(row.person.name), inert_text(row.email.value_or("")),
         inert_text(row.student_id.value_or("")), inert_text(grid.release.course_name),
         inert_text(row.section.value_or("")), inert_text(grid.release.exercise),
         row.mark.points && is_settled(row) ? format_points(*row.mark.points) : "",
         format_points(row.mark.possible), status, std::to_string(row.mark.attempts),
         shown ? format_deadline(shown->time, grid.time_zone) : "",
         shown ? std::to_string(shown->days_late) : "", shown ? format_points(shown->penalty_percent) : "",
         inert_text(row.mark.overridden ? row.mark.overridden->comment : "")});
}

std::vector<api::Grid> grids_to_export(Lab& lab, const Options& options) {
    if (options.operand(0)) {
        return {settled_grid(lab, lab.release(options).id)};
    }
    std::vector<api::Grid> grids;
    const auto course = options.text("--course");
    for (const Release& release : lab.releases().releases) {
        if (!course || folded(release.course_name) == folded(*course)) {
            grids.push_back(settled_grid(lab, release.id));
        }
    }
    if (grids.empty()) {
        throw Failure(Cause::not_found,
                      "Nothing is released" + (course ? " in '" + *course + "'" : "") +
                          ", so there are no marks. 'warproom exercise releases' lists what is.");
    }
    return grids;
}

} // namespace

bool show_marks(const Options& options) {
    if (!options.operand(0)) {
        return list_releases(options);
    }
    Lab lab(options);
    const api::Grid grid = lab.call(api::GetGrid{lab.release(options).id});
    if (options.json) {
        print(to_json(grid));
        return true;
    }
    std::vector<cli::Row> rows;
    rows.reserve(grid.rows.size());
    for (const MarkRow& row : grid.rows) {
        rows.push_back({row.person.login, row.person.name, row.section.value_or(""), letters_of(row),
                        std::to_string(row.mark.attempts), mark_text(row.mark), notes_on(row)});
    }
    print_used_columns({"LOGIN", "NAME", "SECTION", "TESTS", "ATTEMPTS", "MARK", "NOTES"}, rows,
                       "It goes to no student.");
    std::vector<std::string> tests;
    tests.reserve(grid.release.tests.size());
    for (const TestSummary& test : grid.release.tests) {
        tests.push_back(test.name);
    }
    print("\nThe tests are " + cli::join(tests) +
          ".\n. passed  W wrong output  S too slow  E ended badly  T out of time  C does not compile  - "
          "skipped");
    for (const CommonError& error : grid.errors) {
        print((&error == grid.errors.data() ? "\nThe commonest errors:\n  " : "  ") +
              std::to_string(error.logins.size()) + "  " + error.text);
    }
    return true;
}

bool open_submission(const Options& options) {
    Lab lab(options);
    const api::Grid grid = lab.call(api::GetGrid{lab.release(options).id});
    const MarkRow& row = row_of(grid, options.operands.at(1));
    const api::Attempts attempts = lab.call(api::ListAttempts{grid.release.id, row.person.id});
    const int wanted = options.whole_number("--attempt").value_or(row.shown ? row.shown->attempt : 0);
    const auto found = std::ranges::find(attempts.submissions, wanted, &Submission::attempt);
    if (found == attempts.submissions.end()) {
        throw Failure(Cause::not_found,
                      "'" + row.person.login + "' has " +
                          (row.shown ? "only attempts 1 to " + std::to_string(row.mark.attempts)
                                     : "handed in nothing") +
                          ".");
    }
    const api::OpenedSubmission opened = lab.call(api::OpenSubmission{found->id});
    if (const auto folder = options.operand(2)) {
        if (fs::exists(*folder) && !fs::is_empty(*folder)) {
            throw Failure(Cause::conflict, *folder + " is there already. Name a new or empty folder.");
        }
        const api::Handout handout = lab.call(api::GetHandout{grid.release.id});
        Files files = handout.files;
        for (const std::string& path : handout.starter) {
            files.erase(path);
        }
        files.insert(opened.files.begin(), opened.files.end());
        place_files(files, *folder);
        say("Its files are in " + *folder + ". Read them before you run them: here there is no sandbox.");
    }
    print_attempts(grid.release.exercise, attempts, opened, grid.time_zone, options.json);
    return true;
}

bool mark_again(const Options& options) {
    Lab lab(options);
    api::Remark request{lab.release(options).id};
    if (const auto login = options.operand(1)) {
        request.person = row_of(lab.call(api::GetGrid{request.id}), *login).person.id;
    }
    const api::Remarking done = lab.call(request);
    print(options.json ? to_json(done)
                       : "Marking " + std::to_string(done.submissions) +
                             (done.submissions == 1 ? " submission" : " submissions") + " again.");
    return true;
}

bool override_mark(const Options& options) {
    const std::string& typed = options.operands.at(2);
    const auto points = typed == "none" ? std::nullopt : std::optional(typed_number(typed, "The mark"));
    if (points && !options.has("--comment")) {
        throw std::invalid_argument("An override needs --comment TEXT, which tells the student why.");
    }
    Lab lab(options);
    const api::Grid grid = lab.call(api::GetGrid{lab.release(options).id});
    const Person student = row_of(grid, options.operands.at(1)).person;
    const Mark mark = lab.call(
        api::OverrideMark{grid.release.id, student.id, points, options.text("--comment").value_or("")});
    print(options.json ? to_json(mark) : student.login + ": " + (mark.points ? mark_text(mark) : "no mark"));
    return true;
}

bool export_marks(const Options& options) {
    const auto gradebook = options.text("--into");
    const auto output = options.text("--output");
    if (gradebook ? !options.operand(0) || !output : options.has("--column") || options.has("--out-of")) {
        throw std::invalid_argument("Use 'warproom marks export ID --into GRADEBOOK --output FILE'.");
    }
    if (output && fs::exists(*output) && !fs::is_regular_file(*output)) {
        throw Failure(Cause::bad_input, *output + " is not a plain file. Give --output the name of one.");
    }
    const std::string downloaded = gradebook ? read_gradebook(*gradebook) : "";
    Lab lab(options);
    const std::vector<api::Grid> grids = grids_to_export(lab, options);
    FilledGradebook filled{
        csv_line({"login", "name", "email", "student_id", "course", "section", "exercise", "points",
                  "possible", "status", "attempts", "handed_in", "days_late", "penalty_percent", "comment"})};
    std::vector<std::string> unmarked;
    std::vector<MarkRow> rows;
    for (const api::Grid& grid : grids) {
        for (MarkRow row : grid.rows) {
            filled.bytes += csv_row(grid, row);
            if (!is_settled(row)) {
                unmarked.push_back(row.person.login);
                row.mark.points.reset();
            }
            filled.filled += row.mark.points ? 1 : 0;
            rows.push_back(std::move(row));
        }
    }
    if (gradebook) {
        filled = fill_gradebook(downloaded, grids.front().release, rows,
                                {options.text("--column"), options.number("--out-of")});
        if (!filled.is_scaled) {
            say("The gradebook does not say what its column is worth, so the marks are out of " +
                format_points(*filled.out_of) + ". --out-of scales them.");
        }
    } else if (output && std::ranges::any_of(filled.bytes, [](unsigned char byte) { return byte > '~'; })) {
        filled.bytes.insert(0, "\xEF\xBB\xBF"); // without it, Excel garbles the names
    }
    for (const auto& [who, why] :
         {std::pair{&unmarked, "Left out, as they are still being marked: "},
          {&filled.not_in_file, "Have marks, but are not in the gradebook: "},
          {&filled.not_in_course, "In the gradebook, but not given this exercise: "}}) {
        who->empty() ? void() : say(why + cli::join(*who) + ".");
    }
    if (output) {
        write_file(fs::absolute(*output), filled.bytes);
    }
    if (options.json) {
        print(JsonObject()
                  .add("output", output)
                  .add("csv", output ? std::nullopt : std::optional(filled.bytes))
                  .add("column", filled.column)
                  .add("out_of", filled.out_of)
                  .add("filled", filled.filled)
                  .add("unmarked", unmarked)
                  .add("not_in_file", filled.not_in_file)
                  .add("not_in_course", filled.not_in_course)
                  .text());
    } else if (output) {
        print("Wrote " + *output + ", with " + std::to_string(filled.filled) +
              (filled.filled == 1 ? " mark" : " marks") +
              (filled.column ? " under '" + *filled.column + "', out of " + format_points(*filled.out_of)
                             : "") +
              ".");
    } else {
        std::fwrite(filled.bytes.data(), 1, filled.bytes.size(), stdout);
    }
    return true;
}

bool list_columns(const Options& options) {
    const std::vector<std::string> columns = gradebook_columns(read_gradebook(options.operands.at(0)));
    if (options.json) {
        print(JsonObject().add("columns", columns).text());
    } else {
        std::ranges::for_each(columns, print);
    }
    return true;
}

} // namespace warproom::exercise
