// The commands that run an exercise's tests here.

#include "app/exercise/commands.hpp"
#include "app/exercise/report.hpp"
#include "app/exercise/work_folder.hpp"

#include <algorithm>
#include <functional>

namespace warproom::exercise {
namespace {

namespace fs = std::filesystem;
using cli::JsonObject;
using cli::print;
using cli::say;

constexpr std::size_t most_compiler_errors = 16 << 10;

enum class Showing { nothing, results, events };

/// Gives the reference's device time for a test with a time goal, after the program's own run of it.
using ReferenceTime = std::function<std::optional<double>(std::size_t test, const TestRun& own)>;

void print_event(const char* name, JsonObject event) {
    print(event.add("event", std::string(name)).text());
    std::fflush(stdout);
}

void print_news(Trial::News news, std::string_view text) {
    JsonObject event = JsonObject().add("text", std::string(text));
    if (news != Trial::News::progress) {
        event.add("stream", std::string(news == Trial::News::output ? "stdout" : "stderr"));
    }
    print_event(news == Trial::News::progress ? "progress" : "output", event);
}

Report run_tests(const Exercise& exercise, const Path& folder, const RunOptions& options, Showing showing,
                 const ReferenceTime& reference_time = {}) {
    Trial trial(exercise, folder, options);
    if (showing == Showing::events) {
        trial.on_news(print_news);
        std::vector<std::string> names;
        std::ranges::transform(exercise.tests, std::back_inserter(names), &ExerciseTest::name);
        print_event("start", JsonObject().add("id", exercise.id).add("tests", names));
    }
    Report report;
    for (std::size_t index = 0; index < exercise.tests.size(); ++index) {
        const ExerciseTest& test = exercise.tests[index];
        if (showing == Showing::events) {
            print_event("test", JsonObject().add("name", test.name));
        }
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
        run.output = run.output.substr(0, most_shown_output);
        report.runs.push_back(std::move(run));
        report.device = trial.device();
        report.compiler_errors = trial.compiler_errors();
        if (showing == Showing::results) {
            print_last_result(exercise, report, options);
        } else if (showing == Showing::events) {
            print_event("result", json_of_test(exercise, report, index));
        }
    }
    return report;
}

Showing showing_for(const Options& options) {
    return options.has("--events") ? Showing::events : options.json ? Showing::nothing : Showing::results;
}

/// Runs `work` as marking does: in a folder of its own, beside the exercise's given files and nothing else.
Report try_work(const Exercise& exercise, const Files& work, const Options& options) {
    const ScratchFolder folder(program_files(exercise, work));
    const ScratchFolder reference_folder(program_files(exercise, reference_work(exercise)));
    Trial reference(exercise, reference_folder.path(), options.run);
    return run_tests(exercise, folder.path(), options.run, showing_for(options),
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

void keep_only(Exercise& exercise, const std::string& name) {
    std::vector<std::string> names;
    std::ranges::transform(exercise.tests, std::back_inserter(names), &ExerciseTest::name);
    std::erase_if(exercise.tests, [&](const ExerciseTest& test) { return test.name != name; });
    if (exercise.tests.empty()) {
        throw Failure(Cause::not_found,
                      "There is no test '" + name + "'. Choose " + cli::join(names, " or ") + ".");
    }
}

/// Keeps the hub up with a folder that came from it. The check goes on whatever the hub says.
class HubCopy {
public:
    explicit HubCopy(const Path& place) {
        try {
            if (!WorkFolder::has_record(place)) {
                return;
            }
            WorkFolder folder(lab_.emplace(), place);
            if (const auto mine = folder.linked()) {
                const Changes changes = folder.save(*mine);
                if (!changes.written.empty()) {
                    say("Brought " + cli::join(changes.written) + " up to date from the hub.");
                }
                std::ranges::for_each(changes.notes, say);
                release_ = mine->release;
            }
        } catch (const Failure& failure) {
            say("Your work was not saved to the hub. " + std::string(failure.what()));
        }
    }

    void tell(const Exercise& exercise, const Report& report) {
        if (!release_ || report.count(Verdict::lab_failure) > 0) {
            return;
        }
        api::ReportCheck request{*release_, report.compiler_errors.substr(0, most_compiler_errors)};
        for (std::size_t index = 0; index < exercise.tests.size(); ++index) {
            request.tests.push_back({exercise.tests[index].name, report.results[index].verdict});
        }
        try {
            lab_->call(request);
        } catch (const Failure& failure) {
            say("Your instructor cannot see this check. " + std::string(failure.what()));
        }
    }

private:
    std::optional<Lab> lab_;
    std::optional<ReleaseId> release_;
};

struct Verification {
    Report reference;
    std::optional<Report> starter;
    std::string problem; ///< empty if there is none
};

Verification verify(const Exercise& exercise, const Options& options) {
    check_hidden_answers_differ(exercise.tests);

    const ScratchFolder reference_folder(program_files(exercise, reference_work(exercise)));
    const Report reference = run_tests(exercise, reference_folder.path(), options.run, showing_for(options),
                                       [](std::size_t, const TestRun& own) { return own.gpu_s; });
    std::optional<Report> starter;
    if (reference.all_passed()) {
        const ScratchFolder starter_folder(program_files(exercise, exercise.starter));
        starter = run_tests(exercise, starter_folder.path(), options.run, Showing::nothing,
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
    return {reference, starter, problem};
}

} // namespace

bool check_work(const Options& options) {
    const Path folder = options.operand(0).value_or(".");
    const auto against = options.text("--against");
    const bool is_whole = is_whole_exercise(folder);
    if (is_whole) {
        say(folder.string() + " is an instructor's folder, so this checks its starter. 'warproom exercise " +
            "verify' checks the solution too.");
    }
    std::optional<HubCopy> hub;
    if (!is_whole && !against) {
        hub.emplace(folder);
    }
    Exercise exercise = against    ? load_exercise(*against)
                        : is_whole ? handout_of(load_exercise(folder))
                                   : load_handout(folder);
    if (const auto test = options.text("--test")) {
        keep_only(exercise, *test);
        hub.reset();
    }
    Report report;
    if (is_whole) {
        report = try_work(exercise, load_exercise(folder).starter, options);
    } else if (against) {
        report = try_work(exercise, load_work(folder), options);
    } else {
        for (const std::string& source : exercise.sources) {
            if (!fs::exists(folder / source)) {
                throw Failure(Cause::not_found, (folder / source).string() +
                                                    " is missing. 'warproom exercise get " + exercise.id +
                                                    " " + shell_word(folder) + "' brings it back.");
            }
        }
        report = run_tests(exercise, folder, options.run, showing_for(options));
    }
    if (hub) {
        hub->tell(exercise, report);
    }
    options.has("--events")
        ? print_event("done", json_of(exercise, report))
        : print(options.json ? json_of(exercise, report).text() : summary_of(exercise, report));
    return report.all_passed();
}

void require_verified(const Exercise& exercise, const Options& options) {
    say("verifying '" + exercise.id + "': the reference must pass, and the starter must not");
    if (const Verification done = verify(exercise, options); !done.problem.empty()) {
        throw Failure(Cause::bad_input, "'" + exercise.id + "' was not released. " + done.problem +
                                            (done.starter ? "" : " 'warproom exercise verify' shows more."));
    }
}

bool verify_exercise(const Options& options) {
    const Exercise exercise = load_exercise(options.operand(0).value_or("."));
    const auto [reference, starter, problem] = verify(exercise, options);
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
