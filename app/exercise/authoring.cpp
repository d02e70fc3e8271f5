// An instructor's commands that write an exercise.

#include "app/exercise/catalogue.hpp"
#include "app/exercise/commands.hpp"
#include "app/terminal/output.hpp"
#include "core/lab/naming.hpp"

#include <utility>

namespace warproom::exercise {
namespace {

namespace fs = std::filesystem;
using cli::JsonObject;
using cli::print;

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

bool new_exercise(const Options& options) {
    const Path folder = options.operands.at(0);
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
    return true;
}

bool record_answers(const Options& options) {
    const Path folder = options.operand(0).value_or(".");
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
    return true;
}

} // namespace warproom::exercise
