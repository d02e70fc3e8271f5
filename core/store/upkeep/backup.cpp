#include "core/store/upkeep/backup.hpp"

#include "core/process/descriptor.hpp"
#include "core/protocol/secret.hpp"
#include "core/store/database.hpp"
#include "core/store/schema.hpp"

#include <fcntl.h>
#include <openssl/pem.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <fstream>

namespace warproom {
namespace {

constexpr std::string_view seal_start = "\nWarproom backup, SHA-256 ";
constexpr std::uintmax_t seal_size = seal_start.size() + 64 + 1;
constexpr std::array kept_files{key_file, own_certificate_file, institution_certificate_file};

/// The last line for a file's first `size` bytes.
std::string seal_for(const Path& file, std::uintmax_t size) {
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    std::ifstream input(file, std::ios::binary);
    bool is_good = hash && EVP_DigestInit(hash.get(), EVP_sha256()) == 1;
    std::vector<char> block(std::size_t{1} << 20U);
    for (std::size_t part = 0; is_good && size > 0; size -= part) {
        part = std::min<std::uintmax_t>(size, block.size());
        is_good = input.read(block.data(), static_cast<std::streamsize>(part)) &&
                  EVP_DigestUpdate(hash.get(), block.data(), part) == 1;
    }
    std::array<unsigned char, 32> digest{};
    if (!is_good || EVP_DigestFinal(hash.get(), digest.data(), nullptr) != 1) {
        throw system_failure(Cause::internal, "Could not read " + file.string());
    }
    return std::string(seal_start) + to_hex(std::as_bytes(std::span(digest))) + "\n";
}

/// Empty if it has none.
std::string seal_in(const Path& file) {
    std::ifstream input(file, std::ios::binary);
    std::string seal(seal_size, '\0');
    input.seekg(-std::ssize(seal), std::ios::end).read(seal.data(), std::ssize(seal));
    return input && seal.starts_with(seal_start) ? seal : "";
}

Failure damaged(const Path& backup, const std::string& sign) {
    return {Cause::bad_input, backup.string() + " is damaged: " + sign + ". Use another copy of it."};
}

void check_seal(const Path& file, const Path& shown) {
    const std::string seal = seal_in(file);
    if (seal.empty()) {
        throw Failure(Cause::bad_input, shown.string() + " is not a Warproom backup, or its end is missing. "
                                                         "Give a whole file that `warproom backup` wrote.");
    }
    if (seal != seal_for(file, file_size(file) - seal_size)) {
        throw damaged(shown, "it does not match its checksum");
    }
}

bool has_table(Database& database, const char* name) {
    return database.one<int>("SELECT 1 FROM sqlite_schema WHERE name = ?", name).has_value();
}

BackupFacts read_facts(Database& database) {
    const auto count = [&](const char* sql) { return database.one<std::int64_t>(sql).value_or(0); };
    const auto setting = [&](const char* name) {
        return database.one<std::string>("SELECT value FROM settings WHERE name = ?", name);
    };
    const auto address = setting("address");
    return {*database.one<Timestamp>("SELECT max(made) FROM backup_files"),
            setting("lab") == "embedded",
            address ? std::optional(address->substr(0, address->find(' '))) : std::nullopt,
            count("SELECT count(*) FROM people WHERE login NOT LIKE '%(%'"),
            count("SELECT count(*) FROM machines"),
            count("SELECT count(*) FROM runs"),
            has_table(database, "submissions") ? count("SELECT count(*) FROM submissions") : 0};
}

/// Nodes, work folders and receipts may still speak of what came after the backup, so its numbers are
/// skipped.
void prepare_for_new_life(Database& database) {
    if (has_table(database, "last_erased_run")) {
        database.run("UPDATE last_erased_run SET id = max(id, (SELECT coalesce(max(id), 0) FROM runs)) "
                     "+ 10000000");
    }
    for (const char* table : {"releases", "submissions", "messages"}) {
        if (has_table(database, table)) {
            database.run("INSERT INTO sqlite_sequence SELECT ?1, 0 "
                         "WHERE ?1 NOT IN (SELECT name FROM sqlite_sequence)",
                         table);
            database.run("UPDATE sqlite_sequence SET seq = seq + 100000 WHERE name = ?", table);
        }
    }
    database.run("DELETE FROM settings WHERE name = 'outward_address'");
    database.run_script("PRAGMA secure_delete = ON; DROP TABLE backup_files");
}

} // namespace

void write_backup(const Path& database, const Path& backup) {
    const TemporaryFolder drafts(absolute(backup).parent_path());
    const Path draft = drafts.path() / "backup";
    const auto made = static_cast<Timestamp>(std::time(nullptr));
    try {
        Database(database.string()).run("VACUUM INTO ?", draft.string());
    } catch (const Failure& failure) {
        throw Failure(Cause::internal, "No backup could be written in " +
                                           drafts.path().parent_path().string() + ". " + failure.what());
    }
    {
        Database copy(draft.string());
        copy.run_script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; "
                        "CREATE TABLE backup_files (name TEXT PRIMARY KEY, content TEXT, made REAL) STRICT");
        for (const char* name : kept_files) {
            copy.run("INSERT INTO backup_files VALUES (?, ?, ?)", name,
                     read_file(database.parent_path() / name), made);
        }
    }
    const std::string seal = seal_for(draft, file_size(draft));
    if (!(std::ofstream(draft, std::ios::binary | std::ios::app) << seal << std::flush)) {
        throw system_failure(Cause::internal, "Could not write " + backup.string());
    }
    publish_backup(draft, backup);
}

void check_backup(const Path& backup) {
    check_seal(backup, backup);
}

bool looks_like_backup(const Path& file) {
    return !seal_in(file).empty();
}

void publish_backup(const Path& draft, const Path& backup) {
    ::chmod(draft.c_str(), 0600); // a memory stick may not know permissions
    flush_to_disk(draft);
    if (::rename(draft.c_str(), backup.c_str()) != 0) {
        throw system_failure(Cause::internal, "Could not write " + backup.string());
    }
    flush_to_disk(absolute(backup).parent_path());
}

BackupFacts unpack_backup(std::istream& content, const Path& backup, const Path& folder) {
    const Path file = folder / database_file;
    write_file(file, ""); // for its permissions
    if (std::ofstream copy(file, std::ios::binary);
        content.peek() != EOF && !(copy << content.rdbuf() << std::flush && content.peek() == EOF)) {
        throw system_failure(Cause::internal, "Could not copy " + backup.string() + " to " + folder.string());
    }
    check_seal(file, backup);
    resize_file(file, file_size(file) - seal_size);

    Database database(file.string());
    check_version(database, backup);
    if (const auto verdict = database.one<std::string>("PRAGMA quick_check(1)"); verdict != "ok") {
        throw damaged(backup, "SQLite finds fault with it (" + verdict.value_or("") + ")");
    }
    for (const char* name : kept_files) {
        if (const auto text = database.one<std::string>(
                "SELECT content FROM backup_files WHERE name = ? AND content NOTNULL", name)) {
            write_file(folder / name, *text);
        }
    }
    if (!fingerprint_of_key(read_file(folder / key_file).value_or(""))) {
        throw damaged(backup, "it lacks the hub's key");
    }
    const BackupFacts facts = read_facts(database);
    prepare_for_new_life(database);
    flush_to_disk(file);
    return facts;
}

void flush_to_disk(const Path& path) {
    const Descriptor open(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (open.get() < 0 || (::fsync(open.get()) != 0 && errno != EINVAL)) {
        throw system_failure(Cause::internal, "Could not write " + path.string());
    }
}

std::optional<std::string> fingerprint_of_key(const std::string& pem) {
    const std::unique_ptr<BIO, decltype(&BIO_free)> input(
        BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
    char no_passphrase[] = "";
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
        PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, no_passphrase), EVP_PKEY_free);
    unsigned char* encoded = nullptr;
    const int size = key ? i2d_PUBKEY(key.get(), &encoded) : 0;
    if (size <= 0) {
        return std::nullopt;
    }
    const std::string public_key(encoded, encoded + size);
    OPENSSL_free(encoded);
    return sha256_hex(public_key);
}

} // namespace warproom
