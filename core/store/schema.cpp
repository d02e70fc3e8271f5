#include "core/store/schema.hpp"

#include "core/store/database.hpp"
#include "core/store/migrations.hpp"
#include "core/store/store.hpp"
#include "core/store/upkeep/backup.hpp"

#include <array>

namespace warproom {
namespace {

constexpr std::int64_t application_id = 0x57617270; // "Warp"

// Migration N takes the file from user_version N - 1 to N. Add to the end; never edit a released one.
const std::array migrations{
    R"sql(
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
)sql",
    R"sql(
ALTER TABLE people ADD COLUMN email TEXT COLLATE NOCASE;
ALTER TABLE people ADD COLUMN student_id TEXT COLLATE NOCASE;
ALTER TABLE people ADD COLUMN password TEXT;
CREATE UNIQUE INDEX people_by_email ON people (email);
CREATE UNIQUE INDEX people_by_student_id ON people (student_id);
CREATE INDEX people_by_role ON people (role);

ALTER TABLE tokens ADD COLUMN expires REAL;
UPDATE tokens SET expires = strftime('%s', 'now') + 180 * 86400 WHERE person IS NOT NULL;
CREATE INDEX tokens_by_person ON tokens (person);

CREATE TABLE first_codes (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    hash TEXT NOT NULL,
    expires REAL NOT NULL
) STRICT;

CREATE TABLE courses (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE) STRICT;

CREATE TABLE course_instructors (
    course INTEGER NOT NULL REFERENCES courses ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    PRIMARY KEY (course, person)
) STRICT, WITHOUT ROWID;

CREATE TABLE course_students (
    course INTEGER NOT NULL REFERENCES courses ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    section TEXT,
    joined REAL NOT NULL,
    PRIMARY KEY (course, person)
) STRICT, WITHOUT ROWID;
CREATE INDEX course_students_by_person ON course_students (person);

CREATE TABLE entrusted (
    course INTEGER NOT NULL REFERENCES courses ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    PRIMARY KEY (course, person)
) STRICT, WITHOUT ROWID;

CREATE VIEW reach AS
SELECT teaching.person AS instructor, taking.person AS student, joined,
       EXISTS (SELECT 1 FROM entrusted WHERE course = taking.course AND person = taking.person) AS entrusted
FROM course_instructors AS teaching
JOIN course_students AS taking USING (course)
JOIN people ON people.id = taking.person AND role = 'student';

CREATE TABLE audit_log (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    person TEXT,
    address TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL
) STRICT;
)sql",
    R"sql(
ALTER TABLE people ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

ALTER TABLE machines ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE machines ADD COLUMN offline_reason TEXT;
ALTER TABLE machines ADD COLUMN family INTEGER REFERENCES machines;
ALTER TABLE machines ADD COLUMN hardware TEXT;
ALTER TABLE machines ADD COLUMN borrower TEXT;
CREATE INDEX tokens_by_machine ON tokens (machine);

CREATE TABLE numbered_join_codes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    expires REAL NOT NULL,
    uses INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO numbered_join_codes (hash, kind, expires) SELECT hash, kind, expires FROM join_codes ORDER BY expires;
DROP TABLE join_codes;
ALTER TABLE numbered_join_codes RENAME TO join_codes;

CREATE TABLE seats (
    machine INTEGER PRIMARY KEY REFERENCES machines,
    room TEXT NOT NULL,
    seat_row INTEGER NOT NULL,
    seat_column INTEGER NOT NULL,
    UNIQUE (room, seat_row, seat_column)
) STRICT;

CREATE TABLE hands (
    person INTEGER PRIMARY KEY REFERENCES people,
    machine INTEGER REFERENCES machines,
    note TEXT NOT NULL,
    since REAL NOT NULL
) STRICT;

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    sender TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;

CREATE TABLE deliveries (
    person INTEGER NOT NULL REFERENCES people,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (person, message)
) STRICT, WITHOUT ROWID;
CREATE INDEX deliveries_by_message ON deliveries (message);
)sql",
    R"sql(
ALTER TABLE pools ADD COLUMN runs_at_once INTEGER NOT NULL DEFAULT 8;
ALTER TABLE pools ADD COLUMN runs_per_person INTEGER NOT NULL DEFAULT 2;
ALTER TABLE pools ADD COLUMN memory_bytes INTEGER;
ALTER TABLE pools ADD COLUMN run_s REAL DEFAULT 600;
ALTER TABLE pools ADD COLUMN kernel_s REAL DEFAULT 10;
ALTER TABLE pools ADD COLUMN idle_s REAL DEFAULT 120;
UPDATE pools SET runs_per_person = 8, run_s = NULL, kernel_s = NULL, idle_s = NULL,
                 memory_bytes = (SELECT max(memory_bytes) FROM devices)
WHERE name = 'local' AND EXISTS (SELECT 1 FROM settings WHERE name = 'lab' AND value = 'embedded');

CREATE TABLE draining_devices (device INTEGER PRIMARY KEY REFERENCES devices ON DELETE CASCADE) STRICT;

ALTER TABLE assignments RENAME TO old_assignments;
CREATE TABLE assignments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER REFERENCES people ON DELETE CASCADE,
    machine INTEGER REFERENCES machines ON DELETE CASCADE,
    pool INTEGER REFERENCES pools ON DELETE CASCADE,
    device INTEGER REFERENCES devices ON DELETE CASCADE,
    course INTEGER REFERENCES courses ON DELETE CASCADE,
    section TEXT,
    weekday INTEGER,
    from_minute INTEGER,
    to_minute INTEGER,
    instructor INTEGER REFERENCES people ON DELETE SET NULL,
    CHECK ((person IS NULL) + (machine IS NULL) + (course IS NULL) = 2 AND (pool IS NULL) <> (device IS NULL))
) STRICT;
INSERT INTO assignments (id, person, machine, pool, device) SELECT * FROM old_assignments;
DROP TABLE old_assignments;
CREATE INDEX assignments_by_person ON assignments (person) WHERE person IS NOT NULL;
CREATE INDEX assignments_by_machine ON assignments (machine) WHERE machine IS NOT NULL;
CREATE INDEX assignments_by_course ON assignments (course) WHERE course IS NOT NULL;
CREATE INDEX assignments_by_weekday ON assignments (weekday) WHERE weekday IS NOT NULL;

ALTER TABLE runs ADD COLUMN exclusive INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN queued REAL;
ALTER TABLE runs ADD COLUMN queue_s REAL;
ALTER TABLE runs ADD COLUMN end_reason TEXT;
)sql",
    R"sql(
ALTER TABLE runs ADD COLUMN exercise TEXT;
ALTER TABLE runs ADD COLUMN purpose TEXT NOT NULL DEFAULT 'own';
)sql",
    // These lie beside the code that uses their tables.
    coursework_migration,
    overhead_migration,
    statistics_migration,
    opencl_migration,
    placement_migration,
    slurm_migration,
    upkeep_migration,
};

/// The Warproom that wrote the file can then be put back, with its data.
void back_up_before_migrating(const Path& file, std::size_t version) {
    try {
        write_backup(file, make_private_folder(file.parent_path() / "backups") /
                               ("schema-" + std::to_string(version) + ".backup"));
    } catch (const std::exception& failure) {
        throw Failure(Cause::internal,
                      file.string() + " was not upgraded, as it must be backed up first. " + failure.what());
    }
}

} // namespace

std::size_t check_version(Database& database, const Path& file) {
    const auto number = [&](const char* sql) { return database.one<std::int64_t>(sql).value_or(0); };
    if (number("PRAGMA application_id") != application_id) {
        if (number("SELECT count(*) FROM sqlite_schema") == 0) {
            return 0;
        }
        throw Failure(Cause::bad_input, file.string() + " is not a Warproom database. Move it away.");
    }
    const auto version = static_cast<std::size_t>(number("PRAGMA user_version"));
    if (version > migrations.size()) {
        throw Failure(Cause::bad_input,
                      file.string() + " was written by a newer Warproom (schema " + std::to_string(version) +
                          "; this one knows " + std::to_string(migrations.size()) +
                          "), and was left untouched. Upgrade Warproom, or restore an older backup.");
    }
    return version;
}

Store::Store(const Path& file, const std::function<bool(const Path&)>& is_remote) : file_(file) {
    if (is_remote(file)) {
        throw Failure(Cause::bad_input,
                      "The database " + file.string() +
                          " would be on a network disk, where SQLite can lose data. Set "
                          "WARPROOM_HOME to a folder on a local disk, such as /var/lib/warproom.");
    }
    // It holds the machines' keys. SQLite gives its side files the same permissions.
    if (std::error_code error; !std::filesystem::exists(file, error)) {
        write_file(file, "");
    }
    database_ = std::make_unique<Database>(file.string());
    const std::size_t version = check_version(*database_, file);
    if (version > 0 && version < migrations.size()) {
        back_up_before_migrating(file, version);
    }
    database_->allow_checkpoint_on_close();
    database_->run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
    for (std::size_t done = version; done < migrations.size(); ++done) {
        atomically([&] {
            database_->run_script(migrations.at(done));
            database_->run_script("PRAGMA application_id = " + std::to_string(application_id) +
                                  "; PRAGMA user_version = " + std::to_string(done + 1));
        });
    }
}

Store::~Store() = default;

void Store::atomically(const std::function<void()>& work) {
    database_->transact(Database::Commit::synced, work);
}

std::optional<std::string> Store::setting(const std::string& name) {
    return database_->one<std::string>("SELECT value FROM settings WHERE name = ?", name);
}

void Store::save_setting(const std::string& name, const std::string& value) {
    if (setting(name) != value) {
        atomically([&] { database_->run("REPLACE INTO settings VALUES (?, ?)", name, value); });
    }
}

} // namespace warproom
