#include "core/store/migrations.hpp"

namespace warproom {

const char* const slurm_migration = R"sql(
CREATE TABLE slurm_pools (
    pool INTEGER PRIMARY KEY REFERENCES pools ON DELETE CASCADE,
    settings TEXT NOT NULL
) STRICT;

-- A job outlasts its pool, so it holds the pool's name.
CREATE TABLE slurm_jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    pool TEXT NOT NULL,
    name TEXT NOT NULL UNIQUE,
    gpus INTEGER NOT NULL,
    submitted REAL NOT NULL,
    machine INTEGER REFERENCES machines,
    slurm_id INTEGER,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    host TEXT,
    until REAL,
    is_live INTEGER NOT NULL,
    code_hash TEXT UNIQUE
) STRICT;
CREATE INDEX live_slurm_jobs ON slurm_jobs (id) WHERE is_live;
)sql";

} // namespace warproom
