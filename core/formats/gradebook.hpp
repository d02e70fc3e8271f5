#pragma once

// Marks written into the file that an instructor downloaded from Moodle, Canvas or Blackboard. Only numbers
// are written, and every other byte stays as it is. Each function throws Failure (bad_input).

#include "core/lab/coursework/records.hpp"

namespace warproom {

/// The headings of the columns that hold marks.
std::vector<std::string> gradebook_columns(std::string_view bytes);

struct GradebookChoice {
    /// A heading, or a part of one. Empty: the only column of marks, or the one that names the exercise.
    std::optional<std::string> column;
    /// Empty: what the file says that the column is worth, or else the exercise's own points.
    std::optional<double> out_of;
};

struct FilledGradebook {
    std::string bytes;
    std::optional<std::string> column;
    std::optional<double> out_of;
    bool is_scaled = false; ///< else nothing said what the column is worth
    int filled = 0;
    std::vector<std::string> not_in_file;   ///< logins of those who have a mark
    std::vector<std::string> not_in_course; ///< as the file names them
};

/// The cell of a student who has no mark, or is excused there, stays as it is.
FilledGradebook fill_gradebook(std::string_view bytes, const Release& release,
                               const std::vector<MarkRow>& marks, const GradebookChoice& choice);

} // namespace warproom
