#include "app/exercise/commands.hpp"

#include "app/exercise/report.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace warproom::exercise {
namespace {

namespace fs = std::filesystem;
using cli::JsonObject;
using cli::print;
using cli::say;

/// Gives the reference's device time for a test with a time goal, after the program's own run of it.
using ReferenceTime = std::function<std::optional<double>(std::size_t test, const TestRun& own)>;

Report run_tests(const Exercise& exercise, const Path& folder, const RunOptions& options, bool is_shown,
                 const ReferenceTime& reference_time = {}) {
    Trial trial(exercise, folder, options);
    Report report;
    for (std::size_t index = 0; index < exercise.tests.size(); ++index) {
        const ExerciseTest& test = exercise.tests[index];
        // The second look is for a timed test that came first, when the device was not known yet.
        const auto is_skipped = [&] {
            return test.time_goal && (trial.is_on_cpu_device() || options.explain);
        };
        TestRun run = is_skipped() ? TestRun{} : trial.run(test);
        if (is_skipped()) {
            report.results.push_back({Verdict::skipped, "A time goal needs a GPU at full speed."});
        } else {
            const bool is_timed = test.time_goal && run.outcome == Outcome::ok;
            report.results.push_back(judge(test, run, is_timed ? reference_time(index, run) : std::nullopt));
        }
        run.output = {};
        report.runs.push_back(std::move(run));
        report.device = trial.device();
        report.compiler_errors = trial.compiler_errors();
        if (is_shown) {
            print_last_result(exercise, report, options);
        }
    }
    return report;
}

/// Runs `work` as marking does: in a folder of its own, beside the exercise's given files and nothing else.
Report try_work(const Exercise& exercise, const Files& work, const Options& options) {
    const ScratchFolder folder(program_files(exercise, work));
    const ScratchFolder reference_folder(program_files(exercise, reference_work(exercise)));
    Trial reference(exercise, reference_folder.path(), options.run);
    return run_tests(exercise, folder.path(), options.run, !options.json,
                     [&](std::size_t test, const TestRun&) {
                         const TestRun run = reference.run(exercise.tests[test]);
                         return run.outcome == Outcome::ok ? run.gpu_s : std::nullopt;
                     });
}

/// The starter fails a visible test, or a student would be told at once that all is well.
bool fails_visibly(const Exercise& exercise, const Report& report) {
    for (std::size_t index = 0; index < exercise.tests.size(); ++index) {
        if (!exercise.tests[index].hidden && report.results[index].verdict != Verdict::passed) {
            return true;
        }
    }
    return false;
}

Exercise find_handout(const Catalogue& catalogue, const std::string& id) {
    if (auto handout = catalogue.handout(id)) {
        return std::move(*handout);
    }
    if (is_whole_exercise(id)) {
        return handout_of(load_exercise(id));
    }
    std::vector<std::string> ids;
    for (const Listing& listing : catalogue.list()) {
        ids.push_back(listing.id);
    }
    throw Failure(Cause::not_found,
                  "There is no exercise '" + id + "'. Choose " + cli::join(ids, " or ") + ".");
}

std::string id_for(const Path& folder) {
    std::string id;
    for (const char letter :
         folded((fs::absolute(folder) / "").lexically_normal().parent_path().filename().string())) {
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '_') {
            id += letter;
        } else if (!id.empty() && !id.ends_with('-')) {
            id += '-';
        }
    }
    return id.empty() ? "exercise" : id.substr(0, 64);
}

} // namespace

void list_exercises(const Catalogue& catalogue, const Options& options) {
    std::vector<JsonObject> objects;
    std::vector<cli::Row> rows;
    for (const Listing& listing : catalogue.list()) {
        objects.push_back(JsonObject().add("id", listing.id).add("title", listing.title));
        rows.push_back({listing.id, listing.title});
    }
    if (options.json) {
        return print(JsonObject().add("exercises", objects).text());
    }
    cli::print_table({"ID", "TITLE"}, rows, "There are no exercises.");
}

void get_exercise(const Catalogue& catalogue, const std::string& id, const std::optional<Path>& folder,
                  const Options& options) {
    const Exercise handout = find_handout(catalogue, id);
    const Path place = folder.value_or(handout.id);
    if (is_whole_exercise(place)) {
        throw Failure(Cause::conflict, place.string() + " is an instructor's folder. Name another one.");
    }
    if (const auto other = exercise_id_in(place); other && other != handout.id) {
        throw Failure(Cause::conflict,
                      place.string() + " holds the exercise '" + *other + "'. Name another folder.");
    }
    const Placed placed = place_files(handout_files(handout), place);
    if (options.json) {
        return print(JsonObject()
                         .add("id", handout.id)
                         .add("folder", fs::absolute(place).string())
                         .add("written", placed.written)
                         .add("kept", placed.kept)
                         .text());
    }
    if (!placed.kept.empty()) {
        print("Kept your " + cli::join(placed.kept) +
              ". For a file's original, move yours away and get it again.");
    }
    std::vector<std::string> to_edit;
    for (const auto& [path, content] : handout.starter) {
        to_edit.push_back(path);
    }
    print(handout.title + " is in " + place.string() + ". Read " + exercise_brief_file + ", edit " +
          cli::join(to_edit) + ", and run: warproom exercise check " + shell_word(place));
}

bool check_work(const Path& folder, const Options& options) {
    const bool is_whole = is_whole_exercise(folder);
    if (is_whole) {
        say(folder.string() + " is an instructor's folder, so this checks its starter. 'warproom exercise " +
            "verify' checks the solution too.");
    }
    const Exercise exercise = options.against ? load_exercise(*options.against)
                              : is_whole      ? handout_of(load_exercise(folder))
                                              : load_handout(folder);
    Report report;
    if (is_whole) {
        report = try_work(exercise, load_exercise(folder).starter, options);
    } else if (options.against) {
        report = try_work(exercise, load_work(folder), options);
    } else {
        for (const std::string& source : exercise.sources) {
            if (!fs::exists(folder / source)) {
                throw Failure(Cause::not_found, (folder / source).string() +
                                                    " is missing. 'warproom exercise get " + exercise.id +
                                                    " " + shell_word(folder) + "' brings it back.");
            }
        }
        report = run_tests(exercise, folder, options.run, !options.json);
    }
    print(options.json ? json_of(exercise, report).text() : summary_of(exercise, report));
    return report.all_passed();
}

void new_exercise(const Path& folder, const Options& options) {
    if (fs::exists(folder) && (!fs::is_directory(folder) || !fs::is_empty(folder))) {
        throw Failure(Cause::conflict, folder.string() + " is there already. Name a new or empty folder.");
    }
    const std::string id = id_for(folder);
    Files files = read_exercise_files(BundledCourse::template_folder());
    std::string& settings = files.at(exercise_settings_file);
    const std::string old_id = "\"template\"";
    settings.replace(settings.find(old_id), old_id.size(), "\"" + id + "\"");
    const Placed placed = place_files(files, folder);
    print(options.json
              ? JsonObject()
                    .add("id", id)
                    .add("folder", fs::absolute(folder).string())
                    .add("written", placed.written)
                    .text()
              : folder.string() + " holds a small exercise that works. Make it yours, and then run " +
                    "'warproom exercise record' and 'warproom exercise verify' on it.");
}

void record_answers(const Path& folder, const Options& options) {
    const Files before = read_exercise_files(folder);
    const Exercise exercise = load_exercise(folder, Answers::optional);
    const ScratchFolder scratch(program_files(exercise, reference_work(exercise)));
    Trial trial(exercise, scratch.path(), options.run);
    Files answers;
    for (ExerciseTest test : exercise.tests) {
        const std::string file = answer_file(test);
        const bool has_answer = !test.expected.empty();
        if (has_answer && !before.contains(file)) {
            continue; // its author wrote it in exercise.toml
        }
        if (std::exchange(test.time_goal, std::nullopt)) {
            test.time_limit_s *= 30; // its size was chosen for a GPU, and this may be the CPU device
        }
        const TestRun run = trial.run(test);
        const TestResult result = judge(test, run);
        const bool is_silent = !first_difference("", run.output, {});
        if (is_silent || (result.verdict != Verdict::passed && result.verdict != Verdict::wrong_output)) {
            std::fputs((trial.compiler_errors() + run.errors).c_str(), stderr);
            throw Failure(
                Cause::bad_input,
                "The reference gave no answer to '" + test.name + "', so nothing was recorded. " +
                    (run.outcome == Outcome::ok && is_silent ? "It printed nothing." : result.detail));
        }
        // An answer within the tolerance stays, so that recording on another device changes nothing in git.
        if (result.verdict != Verdict::passed) {
            answers[file] = run.output;
        }
    }
    std::vector<std::string> written;
    for (const auto& [file, answer] : answers) {
        write_file(folder / file, answer, Readers::everyone);
        written.push_back(file);
    }
    print(options.json ? JsonObject().add("id", exercise.id).add("written", written).text()
          : written.empty()
              ? "No recorded answer has changed."
              : "Wrote " + cli::join(written) + ". Read them: they are right only if the reference is.");
}

bool verify_exercise(const Path& folder, const Options& options) {
    const Exercise exercise = load_exercise(folder);
    check_hidden_answers_differ(exercise.tests);

    const ScratchFolder reference_folder(program_files(exercise, reference_work(exercise)));
    const Report reference = run_tests(exercise, reference_folder.path(), options.run, !options.json,
                                       [](std::size_t, const TestRun& own) { return own.gpu_s; });
    std::optional<Report> starter;
    if (reference.all_passed()) {
        const ScratchFolder starter_folder(program_files(exercise, exercise.starter));
        starter = run_tests(exercise, starter_folder.path(), options.run, false,
                            [&](std::size_t test, const TestRun&) { return reference.runs[test].gpu_s; });
    }

    std::string problem;
    if (const Report& last = starter ? *starter : reference; last.count(Verdict::lab_failure) > 0) {
        problem = "The lab could not run every test. " +
                  std::ranges::find(last.results, Verdict::lab_failure, &TestResult::verdict)->detail;
    } else if (!starter) {
        problem = "The reference does not pass every test.";
    } else if (!fails_visibly(exercise, *starter)) {
        problem = "The starter passes every visible test. Leave more to do, or add a test that it fails.";
    }
    if (options.json) {
        print(JsonObject()
                  .add("id", exercise.id)
                  .add("verified", problem.empty())
                  .add("problem", problem)
                  .add("reference", json_of(exercise, reference))
                  .add("starter", starter ? std::optional(json_of(exercise, *starter)) : std::nullopt)
                  .text());
        return problem.empty();
    }
    print("The reference: " + summary_of(exercise, reference));
    if (starter) {
        print("The starter: " + (starter->count(Verdict::compile_error) > 0
                                     ? "it does not compile."
                                     : summary_of(exercise, *starter)));
    }
    print("'" + exercise.id + (problem.empty() ? "' is ready for students." : "' is not ready. " + problem));
    return problem.empty();
}

} // namespace warproom::exercise
