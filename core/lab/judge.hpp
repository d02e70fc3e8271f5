#pragma once

// Decides whether a program passed a test, from outside it: nothing that the program says about its own
// success or speed counts.

#include "core/lab/exercise.hpp"
#include "core/lab/run_report.hpp"

namespace warproom {

/// A program that prints more is ended.
inline constexpr std::size_t most_test_output = std::size_t{16} << 20U;

/// What was seen of one run of a test.
struct TestRun {
    Outcome outcome = Outcome::ok;
    std::string detail; ///< a sentence on how it ended, unless that was well
    std::string output;
    std::string errors;
    std::optional<double> gpu_s; ///< as the lab measured it
};

/// One side of a difference.
struct OutputPlace {
    std::size_t line = 0;   ///< from 1; one past the last if the output has ended
    std::string text;       ///< that line, or the part of a long one around the word
    std::size_t offset = 0; ///< of the word in `text`, in bytes
    std::string word;       ///< empty if the line or the output has ended
};

struct Difference {
    OutputPlace expected;
    OutputPlace actual;
};

/// Compares line by line and word by word. Spacing and empty lines do not count, and numbers are compared by
/// value. Empty if `actual` is right.
std::optional<Difference> first_difference(std::string_view expected, std::string_view actual,
                                           Tolerance tolerance);

enum class Verdict {
    passed,
    wrong_output,
    too_slow,      ///< right, but beyond its time goal
    ended_badly,   ///< it crashed, faulted, printed without end or exited with a status other than 0
    time_limit,    ///< it hung
    compile_error, ///< and so never ran
    skipped,       ///< it needs a GPU, and counts neither way
    lab_failure,   ///< not the program's doing: neither a pass nor a zero
};

/// The value's own name.
std::string_view verdict_name(Verdict verdict);

struct TestResult {
    Verdict verdict = Verdict::lab_failure;
    std::string detail; ///< a sentence, unless it passed
    std::optional<Difference> difference;
};

/// `reference_s` is the reference's device time on the same test and GPU. Only a time goal needs it.
TestResult judge(const ExerciseTest& test, const TestRun& run, std::optional<double> reference_s = {});

struct Score {
    double points = 0;
    double possible = 0;
};

/// `results` are those of `tests`, in order. Empty if the lab failed in any, since that must be run again.
std::optional<Score> score_of(const std::vector<ExerciseTest>& tests, const std::vector<TestResult>& results);

/// Throws Failure (bad_input) if a program could pass a hidden test by printing another test's answer.
void check_hidden_answers_differ(const std::vector<ExerciseTest>& tests);

} // namespace warproom
