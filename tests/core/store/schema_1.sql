-- A small lab as the first schema held it. Its tokens are 'person' and 'machine'.
PRAGMA application_id = 1466004080;
PRAGMA user_version = 1;

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    login TEXT NOT NULL UNIQUE COLLATE NOCASE,
    name TEXT NOT NULL,
    role TEXT NOT NULL
) STRICT;

CREATE TABLE machines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL COLLATE NOCASE,
    kind TEXT NOT NULL,
    address TEXT NOT NULL DEFAULT '',
    online INTEGER NOT NULL DEFAULT 0,
    last_seen REAL,
    seated TEXT,
    port INTEGER,
    key TEXT NOT NULL,
    UNIQUE (kind, name)
) STRICT;

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    person INTEGER REFERENCES people ON DELETE CASCADE,
    machine INTEGER REFERENCES machines ON DELETE CASCADE,
    issued REAL NOT NULL,
    CHECK ((person IS NULL) <> (machine IS NULL))
) STRICT;

CREATE TABLE sign_in_codes (
    hash TEXT PRIMARY KEY,
    person INTEGER NOT NULL UNIQUE REFERENCES people ON DELETE CASCADE,
    expires REAL NOT NULL
) STRICT;

CREATE TABLE join_codes (hash TEXT PRIMARY KEY, kind TEXT NOT NULL, expires REAL NOT NULL) STRICT;

CREATE TABLE devices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    machine INTEGER NOT NULL REFERENCES machines,
    label TEXT NOT NULL UNIQUE,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    memory_bytes INTEGER NOT NULL,
    architecture INTEGER NOT NULL,
    processors INTEGER NOT NULL,
    UNIQUE (machine, key)
) STRICT;

CREATE TABLE pools (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE) STRICT;

CREATE TABLE pool_devices (
    pool INTEGER NOT NULL REFERENCES pools ON DELETE CASCADE,
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    PRIMARY KEY (pool, device)
) STRICT, WITHOUT ROWID;

CREATE TABLE assignments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER UNIQUE REFERENCES people ON DELETE CASCADE,
    machine INTEGER UNIQUE REFERENCES machines ON DELETE CASCADE,
    pool INTEGER REFERENCES pools ON DELETE CASCADE,
    device INTEGER REFERENCES devices ON DELETE CASCADE,
    CHECK ((person IS NULL) <> (machine IS NULL) AND (pool IS NULL) <> (device IS NULL))
) STRICT;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    machine INTEGER REFERENCES machines,
    device INTEGER REFERENCES devices,
    program TEXT NOT NULL,
    started REAL NOT NULL,
    ticket_expires REAL,
    key TEXT
) STRICT;
CREATE INDEX runs_by_time ON runs (started);
CREATE INDEX runs_by_person ON runs (person, started);
CREATE UNIQUE INDEX runs_by_key ON runs (person, key) WHERE key IS NOT NULL;

CREATE TABLE reports (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    witness TEXT NOT NULL CHECK (witness IN ('launcher', 'node', 'hub')),
    outcome TEXT NOT NULL,
    exit_code INTEGER,
    detail TEXT NOT NULL,
    wall_s REAL,
    queue_s REAL,
    forwarding_s REAL,
    gpu_s REAL,
    calls INTEGER,
    round_trips INTEGER,
    bytes_in INTEGER,
    bytes_out INTEGER,
    PRIMARY KEY (run, witness)
) STRICT, WITHOUT ROWID;

CREATE TABLE samples (
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    time REAL NOT NULL,
    busy REAL,
    memory_used_bytes REAL,
    temperature_c REAL,
    PRIMARY KEY (device, time)
) STRICT, WITHOUT ROWID;

CREATE TABLE minute_samples (
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    time REAL NOT NULL,
    busy REAL,
    memory_used_bytes REAL,
    temperature_c REAL,
    PRIMARY KEY (device, time)
) STRICT, WITHOUT ROWID;

INSERT INTO people VALUES (1, 'ana', 'Ana', 'student');
INSERT INTO machines (id, name, kind, key) VALUES (1, 'pc', 'pc', '0000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO tokens VALUES ('38a81e87e79631e602bf5fbd307ce2fcd382b1670c585ea09032aac778a80531', 1, NULL, 0);
INSERT INTO tokens VALUES ('bc020a35b7f9cb1382e7b534c68e3c531d849b119bf14f75ddead6cc45c3ccc1', NULL, 1, 0);
INSERT INTO join_codes VALUES ('58393216032be6257784ac0c6a73efb2a084e27b4cfff1e6acee7b7e6ab93b10', 'server', 10);
INSERT INTO runs (id, person, program, started) VALUES (1, 1, 'old.cu', 100);
INSERT INTO reports (run, witness, outcome, detail) VALUES (1, 'launcher', 'ok', '');
