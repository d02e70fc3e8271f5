#include "app/exercise/report.hpp"

#include "core/lab/naming.hpp"

#include <algorithm>
#include <cstdio>
#include <sstream>

namespace warproom::exercise {
namespace {

using cli::JsonObject;
using cli::print;

constexpr const char* indent = "        ";

bool is_failure(const TestResult& result) {
    return result.verdict != Verdict::passed && result.verdict != Verdict::skipped;
}

bool has_advice(const TestRun& run) {
    return run.errors.find(": advice: ") != std::string::npos;
}

std::string command_text(const Exercise& exercise, const ExerciseTest& test, const RunOptions& options) {
    std::string text = "warproom";
    for (const std::string& word : run_command(exercise, test, options)) {
        text += " " + shell_word(word);
    }
    return test.input.empty() ? text : text + " < " + exercise_tests_folder + "/" + test.name + ".in";
}

void print_indented(const std::string& text, int most_lines) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        if (most_lines-- == 0) {
            return print(indent + std::string("| ..."));
        }
        print(indent + ("| " + plain_text(line, 400)));
    }
}

void print_difference(const Difference& difference) {
    const auto shown = [](const OutputPlace& place) { return place.text.empty() ? "(nothing)" : place.text; };
    const OutputPlace& actual = difference.actual;
    print(indent + ("expected  " + shown(difference.expected)));
    print(indent + ("actual    " + shown(actual)));
    print(indent + std::string(10 + actual.offset, ' ') +
          std::string(std::max<std::size_t>(actual.word.size(), 1), '^'));
}

JsonObject json_of(const OutputPlace& place) {
    return JsonObject()
        .add("line", place.line)
        .add("text", place.text)
        .add("offset", place.offset)
        .add("word", place.word);
}

} // namespace

std::string shell_word(const std::string& word) {
    constexpr const char* plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=_";
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
        return word;
    }
    std::string text = "'";
    for (const char character : word) {
        text += character == '\'' ? std::string("'\\''") : std::string(1, character);
    }
    return text + "'";
}

std::size_t Report::count(Verdict verdict) const {
    return static_cast<std::size_t>(std::ranges::count(results, verdict, &TestResult::verdict));
}

void print_last_result(const Exercise& exercise, const Report& report, const RunOptions& options) {
    const ExerciseTest& test = exercise.tests[report.results.size() - 1];
    const TestResult& result = report.results.back();
    const bool is_first_failure =
        is_failure(result) && std::ranges::count_if(report.results, is_failure) == 1;
    if (result.verdict == Verdict::compile_error || result.verdict == Verdict::lab_failure) {
        if (report.count(result.verdict) == 1) {
            std::fputs(report.compiler_errors.c_str(), stderr);
            cli::say(result.detail);
        }
        return;
    }
    const char* word = is_failure(result)                  ? "FAIL    "
                       : result.verdict == Verdict::passed ? "pass    "
                                                           : "skip    ";
    print(word + test.name + (test.hidden ? " (hidden)" : "") + (result.detail.empty() ? "" : ": ") +
          result.detail);
    if (is_first_failure && result.difference) {
        print_difference(*result.difference);
    }
    // The check's advice is mostly the same for every test.
    const bool is_first_advice = !is_failure(result) && has_advice(report.runs.back()) &&
                                 std::ranges::count_if(report.runs, has_advice) == 1;
    if (is_first_failure || is_first_advice) {
        print_indented(report.runs.back().errors, 40);
    }
    if (is_first_failure || is_first_advice) {
        print(indent + ("To run it alone, in the folder: " + command_text(exercise, test, options)));
    }
    std::fflush(stdout);
}

std::string summary_of(const Exercise& exercise, const Report& report) {
    const auto score = score_of(exercise.tests, report.results);
    if (!score) {
        return "The lab could not run every test, so there is no result.";
    }
    const std::size_t run = report.results.size() - report.count(Verdict::skipped);
    return std::to_string(report.count(Verdict::passed)) + " of " + std::to_string(run) +
           (run == 1 ? " test" : " tests") + " passed: " + cli::format_number(score->points) + " of " +
           cli::format_number(score->possible) + (score->possible == 1 ? " point." : " points.");
}

JsonObject json_of(const Exercise& exercise, const Report& report) {
    std::vector<JsonObject> tests;
    for (std::size_t index = 0; index < report.results.size(); ++index) {
        const ExerciseTest& test = exercise.tests[index];
        const TestResult& result = report.results[index];
        std::optional<JsonObject> difference;
        if (result.difference) {
            difference = JsonObject()
                             .add("expected", json_of(result.difference->expected))
                             .add("actual", json_of(result.difference->actual));
        }
        tests.push_back(JsonObject()
                            .add("name", test.name)
                            .add("hidden", test.hidden)
                            .add("verdict", std::string(verdict_name(result.verdict)))
                            .add("worth", test.points)
                            .add("detail", result.detail)
                            .add("difference", difference)
                            .add("errors", report.runs[index].errors)
                            .add("gpu_s", report.runs[index].gpu_s)
                            .add("command", command_text(exercise, test, {})));
    }
    const auto score = score_of(exercise.tests, report.results);
    return JsonObject()
        .add("id", exercise.id)
        .add("title", exercise.title)
        .add("passed", report.all_passed())
        .add("points", score ? std::optional(score->points) : std::nullopt)
        .add("possible", score ? std::optional(score->possible) : std::nullopt)
        .add("device", report.device)
        .add("compiler_errors", report.compiler_errors)
        .add("tests", tests);
}

} // namespace warproom::exercise
