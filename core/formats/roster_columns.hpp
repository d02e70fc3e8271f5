#pragma once

// Which columns of a table say who a student is.

#include "core/formats/delimited_text.hpp"

#include <map>

namespace warproom {

enum class RosterField {
    given_name,
    middle_name,
    family_name,
    second_family_name,
    full_name,
    login,
    email,
    student_id,
    section,
    role,
};

/// The fields that the table has, each with its column from 0.
using RosterColumns = std::map<RosterField, std::size_t>;

/// A sure header names two fields, of which one identifies students.
int score_roster_header(const TableRow& row);

/// Throws Failure (bad_input) if no column identifies students, or two with different values claim one field.
RosterColumns find_roster_columns(const Table& table);

/// The cell as `tidy_text` gives it; empty if the row is too short.
std::string tidy_cell(const TableRow& row, std::size_t column);

/// Whether `word` is among the space-separated `words`.
bool is_listed(std::string_view word, std::string_view words);

} // namespace warproom
