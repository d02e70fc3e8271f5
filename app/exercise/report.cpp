#include "app/exercise/report.hpp"

#include "core/lab/coursework/marks.hpp"
#include "core/lab/coursework/terms.hpp"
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

JsonObject json_of(const MarkedTest& test) {
    std::optional<JsonObject> difference;
    if (test.difference) {
        difference = JsonObject()
                         .add("expected", json_of(test.difference->expected))
                         .add("actual", json_of(test.difference->actual));
    }
    return JsonObject()
        .add("name", test.name)
        .add("hidden", test.hidden)
        .add("verdict", to_string(test.verdict))
        .add("worth", test.points)
        .add("detail", test.detail)
        .add("difference", difference)
        .add("errors", test.errors)
        .add("gpu_s", test.gpu_s);
}

void print_verdict(const std::string& name, bool hidden, const TestResult& result) {
    const char* word = is_failure(result)                  ? "FAIL    "
                       : result.verdict == Verdict::passed ? "pass    "
                                                           : "skip    ";
    print(word + name + (hidden ? " (hidden)" : "") + (result.detail.empty() ? "" : ": ") + result.detail);
}

std::string points_text(const Submission& submission) {
    return submission.points
               ? format_points(*submission.points) + " of " + format_points(*submission.possible)
               : "";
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
    print_verdict(test.name, test.hidden, result);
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

JsonObject json_of_test(const Exercise& exercise, const Report& report, std::size_t index) {
    const ExerciseTest& test = exercise.tests[index];
    const TestResult& result = report.results[index];
    const TestRun& run = report.runs[index];
    return json_of(MarkedTest{test.name, test.hidden, result.verdict, test.points, result.detail,
                              result.difference, run.errors, test.arguments, run.gpu_s})
        .add("expected", test.expected.substr(0, most_shown_output))
        .add("output", run.output)
        .add("command", command_text(exercise, test, {}));
}

JsonObject json_of(const Exercise& exercise, const Report& report) {
    std::vector<JsonObject> tests;
    tests.reserve(report.results.size());
    for (std::size_t index = 0; index < report.results.size(); ++index) {
        tests.push_back(json_of_test(exercise, report, index));
    }
    std::vector<JsonObject> diagnostics;
    for (const Diagnostic& one : diagnostics_in(report.compiler_errors)) {
        diagnostics.push_back(JsonObject()
                                  .add("file", one.file)
                                  .add("line", one.line)
                                  .add("column", one.column)
                                  .add("severity", one.severity)
                                  .add("message", one.message));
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
        .add("diagnostics", diagnostics)
        .add("tests", tests);
}

std::string mark_text(const Mark& mark) {
    const std::string points =
        mark.points ? format_points(*mark.points) + " of " + format_points(mark.possible) : "";
    return mark.unmarked == 0 || mark.overridden ? points : mark.points ? points + " so far" : "being marked";
}

std::string lateness_text(const Submission& submission) {
    const int days = submission.days_late;
    return days == 0 ? ""
                     : ", " + std::to_string(days) + (days == 1 ? " day late" : " days late") +
                           (submission.penalty_percent > 0
                                ? ": " + format_points(submission.penalty_percent) + "% off"
                                : "");
}

void print_marking(const api::OpenedSubmission& opened) {
    const Submission& submission = opened.submission;
    if (!opened.marking) {
        return print("It is not marked yet. " +
                     submission.delay.value_or("'warproom exercise results' will show it."));
    }
    if (!opened.marking->compiler_errors.empty()) {
        print("It does not compile:");
        print_indented(opened.marking->compiler_errors, 40);
    }
    bool has_failed = false;
    for (const MarkedTest& test : opened.marking->tests) {
        if (test.verdict == Verdict::compile_error) {
            continue;
        }
        const bool is_withheld = test.detail.empty() && test.verdict != Verdict::passed;
        const TestResult result{test.verdict,
                                is_withheld ? std::string(verdict_words(test.verdict)) : test.detail};
        print_verdict(test.name, test.hidden, result);
        if (is_failure(result) && !is_withheld && !std::exchange(has_failed, true)) {
            test.difference ? print_difference(*test.difference) : void();
            print_indented(test.errors, 40);
        }
    }
    print("Attempt " + std::to_string(submission.attempt) + ", on " + opened.marking->device + ": " +
          points_text(submission) + " points" + lateness_text(submission) + ".");
}

JsonObject json_of(const std::string& id, const api::OpenedSubmission& opened) {
    const Submission& submission = opened.submission;
    JsonObject json = JsonObject()
                          .add("id", id)
                          .add("submission", number(submission.id))
                          .add("attempt", submission.attempt)
                          .add("time", static_cast<std::int64_t>(submission.time))
                          .add("digest", submission.digest)
                          .add("days_late", submission.days_late)
                          .add("penalty_percent", submission.penalty_percent)
                          .add("state", to_string(submission.state))
                          .add("delay", submission.delay)
                          .add("points", submission.points)
                          .add("possible", submission.possible);
    if (opened.marking) {
        std::vector<JsonObject> tests;
        for (const MarkedTest& test : opened.marking->tests) {
            tests.push_back(json_of(test));
        }
        json.add("device", opened.marking->device)
            .add("compiler_errors", opened.marking->compiler_errors)
            .add("tests", tests);
    }
    return json;
}

void print_attempts(const std::string& id, const api::Attempts& attempts,
                    const std::optional<api::OpenedSubmission>& opened, const std::string& zone, bool json) {
    const Mark& mark = attempts.mark;
    std::vector<JsonObject> objects;
    std::vector<cli::Row> rows;
    for (const Submission& one : attempts.submissions) {
        objects.push_back(
            json_of(id, opened && opened->submission.id == one.id ? *opened : api::OpenedSubmission{one}));
        rows.push_back({std::to_string(one.attempt), std::to_string(number(one.id)),
                        format_deadline(one.time, zone) + lateness_text(one), points_text(one),
                        one.state != MarkingState::marked         ? one.delay.value_or("being marked")
                        : one.id == mark.best && !mark.overridden ? "counts"
                                                                  : ""});
    }
    if (json) {
        return print(
            JsonObject()
                .add("id", id)
                .add("points", mark.points)
                .add("possible", mark.possible)
                .add("comment", mark.overridden ? std::optional(mark.overridden->comment) : std::nullopt)
                .add("attempts", objects)
                .text());
    }
    print_used_columns({"ATTEMPT", "RECEIPT", "HANDED IN", "POINTS", "NOTES"}, rows,
                       "Nothing has been handed in.");
    if (opened) {
        print("");
        print_marking(*opened);
    }
    if (mark.points) {
        print("The mark is " + mark_text(mark) +
              (mark.overridden ? ", set by " + mark.overridden->by + ": " + mark.overridden->comment : "."));
    }
}

void print_used_columns(cli::Row headings, std::vector<cli::Row> rows, const std::string& when_empty) {
    for (auto column = std::ssize(headings) - 1; column >= 0 && !rows.empty(); --column) {
        if (std::ranges::all_of(rows,
                                [column](const cli::Row& row) { return row.begin()[column].empty(); })) {
            headings.erase(headings.begin() + column);
            for (cli::Row& row : rows) {
                row.erase(row.begin() + column);
            }
        }
    }
    cli::print_table(headings, std::move(rows), when_empty);
}

} // namespace warproom::exercise
