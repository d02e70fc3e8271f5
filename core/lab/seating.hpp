#pragma once

// What the seat map shows.

#include "core/lab/records.hpp"

namespace warproom {

/// "B12, row 1, column 3": counted from 1, as people do.
std::string describe(const Seat& seat);

/// Throws Failure: bad_input for a seat that cannot be, and conflict when two machines have the same one.
void check_seats(const std::vector<Machine>& machines);

/// Of one person's finished runs, oldest first: how many have failed since the last that did not. A cancelled
/// run, or one that the lab failed, says nothing of them, and is passed over.
int failures_in_a_row(const std::vector<Run>& runs);

} // namespace warproom
