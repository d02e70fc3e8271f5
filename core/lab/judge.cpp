#include "core/lab/judge.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace warproom {
namespace {

constexpr std::string_view spaces = " \t\r\f\v";
/// Each of these is a word by itself, so the number in "x=1.5," is found.
constexpr std::string_view punctuation = ",;:=()[]{}";
constexpr std::string_view word_ends = " \t\r\f\v,;:=()[]{}";

/// Walks through the words of an output, without copying it.
class Reader {
public:
    explicit Reader(std::string_view text) : rest_(text) {}

    /// Moves to the next line that is not blank. False at the end.
    bool next_line() {
        for (line_ = {}; line_.find_first_not_of(spaces) == std::string_view::npos;) {
            ++number_;
            start_ = end_ = 0;
            if (rest_.empty()) {
                line_ = {};
                return false;
            }
            line_ = rest_.substr(0, rest_.find('\n'));
            rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
        }
        line_ = line_.substr(0, line_.find_last_not_of(spaces) + 1);
        return true;
    }

    /// Empty at the end of the line.
    std::string_view next_word() {
        start_ = end_ = std::min(line_.find_first_not_of(spaces, end_), line_.size());
        if (start_ < line_.size()) {
            const bool stands_alone = punctuation.find(line_[start_]) != std::string_view::npos;
            end_ = stands_alone ? start_ + 1 : std::min(line_.find_first_of(word_ends, start_), line_.size());
        }
        return line_.substr(start_, end_ - start_);
    }

    OutputPlace place() const {
        constexpr std::size_t around = 80;
        // The cut falls between words, and so between characters.
        const std::size_t from = start_ <= around ? 0 : std::min(line_.find(' ', start_ - around), start_);
        const std::string before = (from > 0 ? "..." : "") + plain_text(line_.substr(from), start_ - from);
        const std::string after = plain_text(line_.substr(start_), around);
        return {.line = number_,
                .text = before + after + (start_ + after.size() < line_.size() ? "..." : ""),
                .offset = before.size(),
                .word = plain_text(line_.substr(start_, end_ - start_), around)};
    }

private:
    std::string_view rest_;
    std::string_view line_;
    std::size_t number_ = 0;
    std::size_t start_ = 0;
    std::size_t end_ = 0;
};

/// Long, so that 64-bit integers stay exact.
std::optional<long double> number_in(std::string_view word) {
    if (word.starts_with('+')) {
        word.remove_prefix(1);
    }
    long double value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

bool agree(std::string_view expected_word, std::string_view actual_word, Tolerance tolerance) {
    if (expected_word == actual_word) {
        return true;
    }
    const auto expected = number_in(expected_word);
    const auto actual = number_in(actual_word);
    if (!expected || !actual) {
        return false;
    }
    if (!std::isfinite(*expected) || !std::isfinite(*actual)) {
        return *expected == *actual || (std::isnan(*expected) && std::isnan(*actual));
    }
    // Binary fractions must not put 1.1 further than 0.1 from 1.
    const long double allowed = (tolerance.absolute + tolerance.relative * std::abs(*expected)) * (1 + 1e-9L);
    return std::abs(*actual - *expected) <= allowed;
}

std::string describe(const Difference& difference) {
    const auto name = [](const OutputPlace& place) {
        return !place.word.empty()  ? "'" + place.word + "'"
               : place.text.empty() ? std::string("the end of the output")
                                    : std::string("the end of the line");
    };
    return "Line " + std::to_string(difference.actual.line) + " of the output: expected " +
           name(difference.expected) + ", but got " + name(difference.actual) + ".";
}

std::string three_digits(double value) {
    char digits[32];
    return {digits, std::to_chars(digits, std::end(digits), value, std::chars_format::general, 3).ptr};
}

TestResult judge_time(double goal, std::optional<double> own_s, std::optional<double> reference_s) {
    if (!own_s || !reference_s) {
        return {Verdict::lab_failure, "The lab has no device time for this run or for the reference's."};
    }
    if (*own_s <= goal * *reference_s) {
        return {Verdict::passed};
    }
    return {Verdict::too_slow, "The results are right, but took " + three_digits(*own_s / *reference_s) +
                                   " times the reference's time on the device. The goal is " +
                                   three_digits(goal) + "."};
}

} // namespace

std::optional<Difference> first_difference(std::string_view expected, std::string_view actual,
                                           Tolerance tolerance) {
    Reader wanted(expected);
    Reader got(actual);
    for (;;) {
        const bool wants_more = wanted.next_line();
        if (!got.next_line() && !wants_more) {
            return std::nullopt;
        }
        for (bool in_line = true; in_line;) {
            const std::string_view word = wanted.next_word();
            if (!agree(word, got.next_word(), tolerance)) {
                return Difference{wanted.place(), got.place()};
            }
            in_line = !word.empty();
        }
    }
}

std::string_view verdict_name(Verdict verdict) {
    constexpr std::string_view names[]{"passed",     "wrong_output",  "too_slow", "ended_badly",
                                       "time_limit", "compile_error", "skipped",  "lab_failure"};
    return names[static_cast<std::size_t>(verdict)];
}

TestResult judge(const ExerciseTest& test, const TestRun& run, std::optional<double> reference_s) {
    if (run.output.size() > most_test_output) {
        return {Verdict::ended_badly, "The program printed more than " +
                                          std::to_string(most_test_output >> 20U) + " MiB, and was ended."};
    }
    switch (run.outcome) {
    case Outcome::ok:
        break;
    case Outcome::compile_error:
        return {Verdict::compile_error, run.detail};
    case Outcome::time_limit:
        return {Verdict::time_limit, run.detail};
    case Outcome::cancelled:
    case Outcome::lab_failure:
        return {Verdict::lab_failure, run.detail};
    default:
        return {Verdict::ended_badly, run.detail};
    }
    if (auto difference = first_difference(test.expected, run.output, test.tolerance)) {
        return {Verdict::wrong_output, describe(*difference), std::move(difference)};
    }
    return test.time_goal ? judge_time(*test.time_goal, run.gpu_s, reference_s) : TestResult{Verdict::passed};
}

std::optional<Score> score_of(const std::vector<ExerciseTest>& tests,
                              const std::vector<TestResult>& results) {
    Score score;
    for (std::size_t index = 0; index < tests.size(); ++index) {
        const Verdict verdict = results.at(index).verdict;
        if (verdict == Verdict::lab_failure) {
            return std::nullopt;
        }
        score.points += verdict == Verdict::passed ? tests[index].points : 0;
        score.possible += verdict != Verdict::skipped ? tests[index].points : 0;
    }
    return score;
}

void check_hidden_answers_differ(const std::vector<ExerciseTest>& tests) {
    for (const ExerciseTest& test : tests) {
        for (const ExerciseTest& other : tests) {
            if (test.hidden && &other != &test &&
                !first_difference(test.expected, other.expected, test.tolerance)) {
                throw Failure(Cause::bad_input,
                              "A program that always prints the answer to '" + other.name +
                                  "' would pass the hidden test '" + test.name +
                                  "'. Give them different inputs, a tighter tolerance, or a program that "
                                  "prints its results and not a verdict.");
            }
        }
    }
}

} // namespace warproom
