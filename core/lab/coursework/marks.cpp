#include "core/lab/coursework/marks.hpp"

#include "core/lab/naming.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace warproom {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

/// Takes `mark` and the number after it off the end of `text`. 0 if they are not there.
int take_last_number(std::string_view& text, char mark) {
    const std::size_t at = text.rfind(mark);
    int value = 0;
    if (at == nowhere || std::from_chars(text.begin() + at + 1, text.end(), value).ptr != text.end()) {
        return 0;
    }
    text = text.substr(0, at);
    return value;
}

std::optional<Diagnostic> read_diagnostic(std::string_view line) {
    for (const std::string_view kind : {": error", ": fatal error", ": catastrophic error", ": warning"}) {
        const std::size_t at = line.find(kind);
        const std::size_t colon = at == nowhere ? nowhere : line.find(": ", at + kind.size());
        if (colon == nowhere || line.starts_with(' ')) {
            continue;
        }
        Diagnostic found{.severity = kind.ends_with("error") ? "error" : "warning",
                         .message = plain_text(line.substr(colon + 2), 300)};
        std::string_view place = line.substr(0, at);
        if (place.ends_with(')')) {
            place.remove_suffix(1);
            found.line = take_last_number(place, '(');
        } else {
            found.column = take_last_number(place, ':');
            found.line = take_last_number(place, ':');
            if (found.line == 0) {
                std::swap(found.line, found.column);
            }
        }
        found.file = plain_text(place.substr(place.starts_with("./") ? 2 : 0), 300);
        return found.line > 0 ? std::optional(found) : std::nullopt;
    }
    return std::nullopt;
}

} // namespace

Mark settle_mark(const Release& release, const std::optional<Terms>& own, std::vector<Submission>& attempts,
                 const std::optional<Override>& overridden) {
    Mark mark{.possible = release.possible,
              .attempts = static_cast<int>(attempts.size()),
              .overridden = overridden};
    for (Submission& attempt : attempts) {
        const double late_s = own && own->due ? std::max(0.0, attempt.time - *own->due) : 0;
        attempt.days_late = static_cast<int>(std::ceil(late_s / (24 * 3600)));
        attempt.penalty_percent = own ? std::min(100.0, attempt.days_late * own->late_percent) : 0;
        mark.unmarked += attempt.state != MarkingState::marked ? 1 : 0;
        if (!attempt.points) {
            continue;
        }
        // Skipped tests count neither way, so the rest stand for the whole.
        const double share = attempt.possible > 0 ? *attempt.points / *attempt.possible : 0;
        const double points = std::round(share * release.possible * (100 - attempt.penalty_percent)) / 100;
        if (!mark.points || points > *mark.points ||
            (points == *mark.points && attempt.penalty_percent <= mark.penalty_percent)) {
            mark.points = points;
            mark.best = attempt.id;
            mark.penalty_percent = attempt.penalty_percent;
        }
    }
    if (overridden) {
        mark.points = overridden->points;
    }
    return mark;
}

Score score_of(const Marking& marking) {
    Score score;
    for (const MarkedTest& test : marking.tests) {
        score.points += test.verdict == Verdict::passed ? test.points : 0;
        score.possible += test.verdict != Verdict::skipped ? test.points : 0;
    }
    return score;
}

Marking as_student_sees(Marking marking) {
    for (MarkedTest& test : marking.tests) {
        if (test.hidden) {
            test = {test.name, true, test.verdict, test.points};
        }
    }
    return marking;
}

std::vector<Diagnostic> diagnostics_in(std::string_view compiler_output) {
    std::vector<Diagnostic> all;
    while (!compiler_output.empty()) {
        if (auto found = read_diagnostic(take_line(compiler_output))) {
            all.push_back(std::move(*found));
        }
    }
    return all;
}

Outline outline_of(Timestamp time, std::string_view compiler_errors, std::vector<TestVerdict> tests) {
    Outline outline{.time = time, .tests = std::move(tests)};
    if (std::ranges::count(outline.tests, Verdict::compile_error, &TestVerdict::verdict) > 0) {
        const std::vector<Diagnostic> all = diagnostics_in(compiler_errors);
        const auto first = std::ranges::find(all, "error", &Diagnostic::severity);
        outline.compiler_error = first != all.end() ? first->message : "the program does not build";
    }
    return outline;
}

Outline outline_of(const Marking& marking) {
    std::vector<TestVerdict> tests;
    tests.reserve(marking.tests.size());
    for (const MarkedTest& test : marking.tests) {
        tests.push_back({test.name, test.verdict});
    }
    return outline_of(marking.time, marking.compiler_errors, std::move(tests));
}

std::vector<CommonError> common_errors(const std::vector<Progress>& students) {
    std::vector<CommonError> errors;
    for (const Progress& student : students) {
        const auto count = [&](const std::string& text, const std::optional<std::string>& test) {
            const auto known = std::ranges::find(errors, text, &CommonError::text);
            CommonError& error =
                known != errors.end() ? *known : errors.emplace_back(CommonError{text, test});
            error.logins.push_back(student.login);
            error.example = error.example ? error.example : student.submission;
        };
        if (!student.outline.compiler_error.empty()) {
            count("Does not compile: " + student.outline.compiler_error, std::nullopt);
            continue;
        }
        // Later tests mostly fail for the same reason, and would crowd out other students' mistakes.
        const auto first = std::ranges::find_if(student.outline.tests, [](const TestVerdict& test) {
            return test.verdict != Verdict::passed && test.verdict != Verdict::skipped &&
                   test.verdict != Verdict::lab_failure;
        });
        if (first != student.outline.tests.end()) {
            count("First fails '" + first->name + "': " + std::string(verdict_words(first->verdict)),
                  first->name);
        }
    }
    std::ranges::sort(errors, {}, [](const CommonError& error) {
        return std::pair(-std::ssize(error.logins), std::string_view(error.text));
    });
    errors.resize(std::min<std::size_t>(errors.size(), 10));
    return errors;
}

std::string format_points(double points) {
    char digits[400];
    return {digits,
            std::to_chars(digits, std::end(digits), std::round(points * 100) / 100, std::chars_format::fixed)
                .ptr};
}

std::string_view verdict_words(Verdict verdict) {
    constexpr std::string_view words[]{"passed",      "wrong output",     "too slow", "ended badly",
                                       "out of time", "does not compile", "skipped",  "not run"};
    return words[static_cast<std::size_t>(verdict)];
}

} // namespace warproom
