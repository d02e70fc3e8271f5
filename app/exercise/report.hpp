#pragma once

#include "app/exercise/trial.hpp"
#include "app/terminal/output.hpp"

namespace warproom::exercise {

/// How one program did on an exercise's tests.
struct Report {
    std::vector<TestRun> runs;       ///< by test; outputs are dropped once judged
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

} // namespace warproom::exercise
