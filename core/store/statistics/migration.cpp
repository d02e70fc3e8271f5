#include "core/store/migrations.hpp"

namespace warproom {

// docs/statistics.md describes the views, and people's own queries depend on their columns.
const char* const statistics_migration = R"sql(
-- A run's merged reports. Each change gets a new revision; a null outcome takes the result back.
CREATE TABLE run_results (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL UNIQUE REFERENCES runs ON DELETE CASCADE,
    outcome TEXT,
    wall_s REAL,
    queue_s REAL,
    forwarding_s REAL,
    gpu_s REAL,
    exit_code INTEGER,
    bytes_in INTEGER,
    bytes_out INTEGER
) STRICT;
INSERT INTO settings SELECT 'results_missing', 'yes' WHERE EXISTS (SELECT 1 FROM reports);

CREATE TABLE last_erased_run (id INTEGER NOT NULL) STRICT;
INSERT INTO last_erased_run VALUES (0);

ALTER TABLE minute_samples ADD COLUMN samples INTEGER NOT NULL DEFAULT 30;
CREATE TABLE quarter_samples (
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    time REAL NOT NULL,
    busy REAL,
    memory_used_bytes REAL,
    temperature_c REAL,
    samples INTEGER NOT NULL,
    PRIMARY KEY (device, time)
) STRICT, WITHOUT ROWID;

CREATE VIEW stats_runs AS
SELECT runs.id, started, datetime(started, 'unixepoch') AS started_utc, login AS person, machines.name AS pc,
       label AS device, program, exercise, purpose, outcome, exit_code, wall_s, run_results.queue_s,
       forwarding_s, gpu_s, bytes_in, bytes_out
FROM runs
JOIN run_results ON run = runs.id
JOIN people ON people.id = runs.person
LEFT JOIN machines ON machines.id = runs.machine
LEFT JOIN devices ON devices.id = runs.device
WHERE outcome IS NOT NULL;

CREATE VIEW stats_load AS
SELECT label AS device, CAST(time / 900 AS INTEGER) * 900 AS started,
       datetime(CAST(time / 900 AS INTEGER) * 900, 'unixepoch') AS started_utc, samples, busy,
       memory_used_bytes, temperature_c
FROM quarter_samples JOIN devices ON devices.id = device;

CREATE VIEW stats_students AS
SELECT login AS person, courses.name AS course, section, joined
FROM course_students JOIN people ON people.id = person JOIN courses ON courses.id = course;

CREATE VIEW stats_pools AS
SELECT pools.name AS pool, label AS device
FROM pool_devices JOIN pools ON pools.id = pool JOIN devices ON devices.id = device;
)sql";

} // namespace warproom
