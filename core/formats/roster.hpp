#pragma once

#include "core/formats/roster_columns.hpp"
#include "core/lab/roster.hpp"

namespace warproom {

struct RosterRow {
    std::size_t number = 0;
    RosterEntry student;
};

/// Something about a row that the person who imports it should know.
struct RowNote {
    std::size_t number = 0;
    std::string text;
};

struct Roster {
    Dialect dialect;
    TableRow header;
    RosterColumns columns;
    std::vector<RosterRow> rows;   ///< at least one; no two share a login, an email or a student id
    std::vector<RowNote> skipped;  ///< rows below the header that are not students, each with what it is
    std::vector<RowNote> warnings; ///< names that were read, but look damaged or incomplete

    std::vector<RosterEntry> students() const;
    /// The hub's refusal of this roster in its owner's terms: the hub counts entries, but they see the file's
    /// rows.
    std::string explain_refusal(std::string message) const;
};

/// Reads a class list or a gradebook. Throws Failure (bad_input), naming the row, the cause and the remedy.
Roster read_roster(std::string_view bytes);

} // namespace warproom
