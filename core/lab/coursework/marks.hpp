#pragma once

// From markings to marks. Nothing here is stored, so a moved deadline corrects every penalty.

#include "core/lab/coursework/records.hpp"

namespace warproom {

/// Fills in each attempt's lateness, and gives the mark. Without terms nothing is late.
Mark settle_mark(const Release& release, const std::optional<Terms>& own, std::vector<Submission>& attempts,
                 const std::optional<Override>& overridden);

Score score_of(const Marking& marking);

/// Without anything that could tell a hidden test's arguments or answer, which the program itself may print.
Marking as_student_sees(Marking marking);

/// One of a compiler's messages.
struct Diagnostic {
    std::string file;
    int line = 0;
    int column = 0;       ///< 0 from nvcc, which gives none
    std::string severity; ///< "error" or "warning"
    std::string message;
};
/// Reads nvcc's "file(7): error: ..." and the others' "file:7:3: error: ...".
std::vector<Diagnostic> diagnostics_in(std::string_view compiler_output);

Outline outline_of(Timestamp time, std::string_view compiler_errors, std::vector<TestVerdict> tests);
Outline outline_of(const Marking& marking);

/// Where one student stands.
struct Progress {
    std::string login;
    Outline outline;
    std::optional<SubmissionId> submission; ///< empty for their own check
};
/// The ten commonest.
std::vector<CommonError> common_errors(const std::vector<Progress>& students);

/// "7.5", with at most two decimals.
std::string format_points(double points);

/// "ended badly"
std::string_view verdict_words(Verdict verdict);

} // namespace warproom
