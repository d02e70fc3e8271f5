#include "core/store/migrations.hpp"

namespace warproom {

const char* const overhead_migration = R"sql(
CREATE TABLE measurements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    program TEXT NOT NULL,
    machine INTEGER NOT NULL REFERENCES machines,
    device INTEGER NOT NULL REFERENCES devices,
    started REAL NOT NULL,
    repeats INTEGER NOT NULL,
    is_running INTEGER NOT NULL DEFAULT 1,
    failure TEXT
) STRICT;

CREATE TABLE measured_pairs (
    id INTEGER PRIMARY KEY,
    measurement INTEGER NOT NULL REFERENCES measurements,
    direct_s REAL NOT NULL,
    forwarded_s REAL NOT NULL
) STRICT;
CREATE INDEX measured_pairs_by_measurement ON measured_pairs (measurement);

CREATE VIEW overhead_pairs AS
SELECT measurement, started, program, machines.name AS machine, devices.label AS device, direct_s, forwarded_s
FROM measured_pairs JOIN measurements ON measurements.id = measurement
JOIN machines ON machines.id = measurements.machine JOIN devices ON devices.id = measurements.device;
)sql";

} // namespace warproom
