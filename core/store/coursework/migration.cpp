#include "core/store/migrations.hpp"

namespace warproom {

// Files, terms and markings are JSON. What is large has a table of its own, so that lists never read it.
const char* const coursework_migration = R"sql(
CREATE TABLE releases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    course INTEGER REFERENCES courses ON DELETE SET NULL,
    course_name TEXT NOT NULL,
    exercise TEXT NOT NULL,
    title TEXT NOT NULL,
    version INTEGER NOT NULL,
    released REAL NOT NULL,
    tests TEXT NOT NULL,
    terms TEXT NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    UNIQUE (course, exercise)
) STRICT;

CREATE TABLE release_files (
    release INTEGER NOT NULL REFERENCES releases,
    version INTEGER NOT NULL,
    files TEXT NOT NULL,
    PRIMARY KEY (release, version)
) STRICT;

CREATE TABLE extensions (
    release INTEGER NOT NULL REFERENCES releases,
    person INTEGER NOT NULL REFERENCES people,
    due REAL NOT NULL,
    opens REAL,
    PRIMARY KEY (release, person)
) STRICT, WITHOUT ROWID;

CREATE TABLE saved_work (
    release INTEGER NOT NULL REFERENCES releases,
    person INTEGER NOT NULL REFERENCES people,
    revision INTEGER NOT NULL,
    time REAL NOT NULL,
    files TEXT NOT NULL,
    PRIMARY KEY (release, person, revision)
) STRICT;

CREATE TABLE checks (
    release INTEGER NOT NULL REFERENCES releases,
    person INTEGER NOT NULL REFERENCES people,
    outline TEXT NOT NULL,
    PRIMARY KEY (release, person)
) STRICT, WITHOUT ROWID;

-- A submission is to be marked while `answered` is behind `asked`.
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    release INTEGER NOT NULL REFERENCES releases,
    person INTEGER NOT NULL REFERENCES people,
    attempt INTEGER NOT NULL,
    time REAL NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    machine INTEGER REFERENCES machines,
    asked INTEGER NOT NULL DEFAULT 1,
    answered INTEGER NOT NULL DEFAULT 0,
    times_marked INTEGER NOT NULL DEFAULT 0,
    version INTEGER,
    points REAL,
    possible REAL,
    outline TEXT,
    UNIQUE (release, person, attempt),
    UNIQUE (release, person, key)
) STRICT;
CREATE INDEX unmarked_submissions ON submissions (release) WHERE answered < asked;

CREATE TABLE submission_files (
    submission INTEGER PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    files TEXT NOT NULL
) STRICT;

CREATE TABLE markings (
    submission INTEGER PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    marking TEXT NOT NULL
) STRICT;

CREATE TABLE overrides (
    release INTEGER NOT NULL REFERENCES releases,
    person INTEGER NOT NULL REFERENCES people,
    points REAL NOT NULL,
    comment TEXT NOT NULL,
    instructor TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (release, person)
) STRICT, WITHOUT ROWID;
)sql";

} // namespace warproom
