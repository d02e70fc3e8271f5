#pragma once

// A backup is one file: a copy of the database with the hub's keys in a further table, and then a last line
// with the SHA-256 of all that. Everything here throws Failure.

#include "core/home/files.hpp"
#include "core/lab/ids.hpp"

namespace warproom {

// The files of a hub's folder.
inline constexpr const char* database_file = "hub.sqlite";
inline constexpr const char* key_file = "key.pem";
inline constexpr const char* own_certificate_file = "certificate.pem";
inline constexpr const char* institution_certificate_file = "institution.pem";
inline constexpr const char* hub_lock_file = "hub.lock";

struct BackupFacts {
    Timestamp made = 0;
    bool embedded = false;
    std::optional<std::string> url; ///< of the hub
    std::int64_t people = 0;
    std::int64_t machines = 0;
    std::int64_t runs = 0;
    std::int64_t submissions = 0;
};

/// Of a database and the keys beside it, with all that was committed before the call. Its hub may be running,
/// and is not held up.
void write_backup(const Path& database, const Path& backup);

/// bad_input unless the file is a whole backup.
void check_backup(const Path& backup);
/// Whether it ends as a backup does.
bool looks_like_backup(const Path& file);
/// Gives `draft` its lasting name once it is on the disk, for its owner alone.
void publish_backup(const Path& draft, const Path& backup);

/// Makes the empty `folder` a hub's. bad_input if the backup is damaged, foreign or from a newer Warproom.
BackupFacts unpack_backup(std::istream& content, const Path& backup, const Path& folder);

/// A file, or a folder's list of names.
void flush_to_disk(const Path& path);

/// As in HubAddress. Empty unless the text holds a private key, in PEM and without a passphrase.
std::optional<std::string> fingerprint_of_key(const std::string& pem);

} // namespace warproom
