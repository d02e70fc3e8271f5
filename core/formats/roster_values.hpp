#pragma once

#include "core/formats/roster_columns.hpp"
#include "core/lab/roster.hpp"

namespace warproom {

/// The student in one row, with what spreadsheets and mail programs add to values taken off again.
/// Throws Failure (bad_input) for a value that cannot be what its heading says.
RosterEntry read_roster_entry(const TableRow& row, const TableRow& header, const RosterColumns& columns);

} // namespace warproom
