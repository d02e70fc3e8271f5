#pragma once

#include "app/exercise/trial.hpp"
#include "app/terminal/output.hpp"
#include "core/protocol/coursework/routes.hpp"

namespace warproom::exercise {

/// How one program did on an exercise's tests.
struct Report {
    std::vector<TestRun> runs;       ///< by test; outputs are cut short once judged
    std::vector<TestResult> results; ///< by test
    std::optional<std::string> device;
    std::string compiler_errors;

    std::size_t count(Verdict verdict) const;
    bool all_passed() const { return count(Verdict::passed) + count(Verdict::skipped) == results.size(); }
};

/// In quotes if a shell needs them.
std::string shell_word(const std::string& word);

/// Prints the line of the test that was added last. Only the first failure is shown in full.
void print_last_result(const Exercise& exercise, const Report& report, const RunOptions& options);

/// "2 of 3 tests passed: 2 of 4 points."
std::string summary_of(const Exercise& exercise, const Report& report);

cli::JsonObject json_of(const Exercise& exercise, const Report& report);
cli::JsonObject json_of_test(const Exercise& exercise, const Report& report, std::size_t index);

// What the hub has marked.

/// "7 of 8"; empty if there is nothing to say.
std::string mark_text(const Mark& mark);
/// ", 2 days late: 20% off"; empty if it is on time.
std::string lateness_text(const Submission& submission);
void print_marking(const api::OpenedSubmission& opened);
/// All of them, the mark, and the tests of the one that is `opened`.
void print_attempts(const std::string& id, const api::Attempts& attempts,
                    const std::optional<api::OpenedSubmission>& opened, const std::string& zone, bool json);
cli::JsonObject json_of(const std::string& id, const api::OpenedSubmission& opened);

/// As cli::print_table, without the columns that are empty in every row.
void print_used_columns(cli::Row headings, std::vector<cli::Row> rows, const std::string& when_empty);

} // namespace warproom::exercise
