#include "core/store/migrations.hpp"

namespace warproom {

const char* const placement_migration = R"sql(
CREATE TABLE calibrations (
    device INTEGER PRIMARY KEY REFERENCES devices ON DELETE CASCADE,
    time REAL NOT NULL,
    gflop_s REAL,
    memory_gb_s REAL,
    copy_gb_s REAL,
    failure TEXT,
    is_due INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE placements (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    time REAL NOT NULL,
    model TEXT NOT NULL,
    work TEXT NOT NULL,
    is_shared INTEGER NOT NULL,
    arguments TEXT NOT NULL,
    reason TEXT NOT NULL,
    explanation TEXT NOT NULL,
    waited_s REAL NOT NULL,
    predicted_s REAL NOT NULL,
    actual_s REAL,
    device_s REAL,
    host_s REAL,
    bytes REAL,
    transfer_s REAL,
    exceeded_bytes INTEGER
) STRICT;

CREATE TABLE placement_candidates (
    run INTEGER NOT NULL REFERENCES placements ON DELETE CASCADE,
    position INTEGER NOT NULL,
    device TEXT NOT NULL,
    obstacle TEXT,
    queue_s REAL,
    start_s REAL,
    transfer_s REAL,
    run_s REAL,
    basis TEXT,
    runs INTEGER,
    PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;
)sql";

} // namespace warproom
