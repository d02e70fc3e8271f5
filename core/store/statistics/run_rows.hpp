#pragma once

// Private to the store: what its own connection and the statistics' reader both do with a run.

#include "core/lab/records.hpp"
#include "core/lab/run_ending.hpp"

namespace warproom {

class Database;

/// Without its report.
std::optional<Run> read_run(Database& database, RunId id);
Testimony read_testimony(Database& database, RunId run);
/// After any change to its reports.
void save_result(Database& database, RunId run);

} // namespace warproom
