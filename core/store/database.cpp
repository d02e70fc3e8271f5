#include "core/store/database.hpp"

#include <sqlite3.h>

namespace warproom {
namespace {

const char* remedy(int code) {
    switch (code) {
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return "Check that the hub's disk works and has free space.";
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
        return "Restore it from a backup, or move it away to start an empty lab.";
    case SQLITE_BUSY:
        return "Close the other program that is writing to it.";
    default:
        return "Check that the hub's user may write to it and to its folder.";
    }
}

Failure failure_of(sqlite3* connection, const char* file = nullptr) {
    file = file != nullptr ? file : sqlite3_db_filename(connection, "main");
    return {Cause::internal, "Could not use the database " + std::string(file) + ": " +
                                 sqlite3_errmsg(connection) + ". " + remedy(sqlite3_errcode(connection))};
}

void check(int result, sqlite3_stmt* statement) {
    if (result != SQLITE_OK) {
        throw failure_of(sqlite3_db_handle(statement));
    }
}

} // namespace

Query::~Query() {
    sqlite3_reset(statement_);
    sqlite3_clear_bindings(statement_);
}

bool Query::step() {
    column_ = 0;
    const int result = sqlite3_step(statement_);
    if (result != SQLITE_ROW && result != SQLITE_DONE) {
        throw failure_of(sqlite3_db_handle(statement_));
    }
    return result == SQLITE_ROW;
}

void Query::bind_text(std::string_view value) {
    const char* text = value.empty() ? "" : value.data();
    check(sqlite3_bind_text64(statement_, ++parameter_, text, value.size(), SQLITE_TRANSIENT, SQLITE_UTF8),
          statement_);
}

void Query::bind_real(double value) {
    check(sqlite3_bind_double(statement_, ++parameter_, value), statement_);
}

void Query::bind_integer(std::int64_t value) {
    check(sqlite3_bind_int64(statement_, ++parameter_, value), statement_);
}

std::string Query::read_text() {
    const unsigned char* text = sqlite3_column_text(statement_, column_);
    const int size = sqlite3_column_bytes(statement_, column_++);
    return {text, text + size};
}

double Query::read_real() {
    return sqlite3_column_double(statement_, column_++);
}

std::int64_t Query::read_integer() {
    return sqlite3_column_int64(statement_, column_++);
}

bool Query::skip_null() {
    const bool null = sqlite3_column_type(statement_, column_) == SQLITE_NULL;
    column_ += null ? 1 : 0;
    return null;
}

Failure Query::unknown_word(const std::string& word) {
    return {Cause::internal, "The database holds the unknown word '" + word + "'. Restore it from a backup."};
}

Database::Database(const std::string& file) : connection_(nullptr, sqlite3_close) {
    sqlite3* opened = nullptr;
    const int result =
        sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    connection_.reset(opened);
    if (result != SQLITE_OK) {
        throw failure_of(opened, file.c_str());
    }
    sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    sqlite3_busy_timeout(opened, 1000);
}

void Database::allow_checkpoint_on_close() {
    sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

void Database::run_script(const std::string& sql) {
    if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
        throw failure_of(connection_.get());
    }
}

void Database::transact(Commit commit, const std::function<void()>& work) {
    if (sqlite3_get_autocommit(connection_.get()) == 0) {
        work();
        return;
    }
    const auto finish = [&] {
        if (sqlite3_get_autocommit(connection_.get()) == 0) {
            sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
        }
        if (commit == Commit::synced) {
            run_script("PRAGMA synchronous = NORMAL");
        }
    };
    if (commit == Commit::synced) {
        run_script("PRAGMA synchronous = FULL");
    }
    try {
        run("BEGIN IMMEDIATE");
        work();
        run("COMMIT");
    } catch (...) {
        finish();
        throw;
    }
    finish();
}

sqlite3_stmt* Database::prepare(const char* sql) {
    if (const auto found = statements_.find(sql); found != statements_.end()) {
        return found->second.get();
    }
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr) !=
        SQLITE_OK) {
        throw failure_of(connection_.get());
    }
    statements_.try_emplace(sql, statement, sqlite3_finalize);
    return statement;
}

int Database::changed_rows() const {
    return sqlite3_changes(connection_.get());
}

} // namespace warproom
