#pragma once

// Keeping a lab for years: backups, terms, certificates and the university's directory.

#include "core/protocol/coursework/routes.hpp"
#include "core/protocol/routes/replies.hpp"

namespace warproom {

enum class BackupId : std::int64_t {};
enum class TermId : std::int64_t {};

struct ArchivedCourse {
    CourseId id{};
    std::string name; ///< with the term's after it, in brackets
};

/// A term that has ended.
struct ArchivedTerm {
    TermId id{};
    std::string name;
    Timestamp started = 0;
    Timestamp ended = 0;
    std::vector<ArchivedCourse> courses;
    int students = 0;
    int releases = 0;
    int submissions = 0;

    /// What one of its courses was called before.
    std::string own_name(const std::string& course) const;
};
/// Throws Failure (not_found).
ArchivedTerm term_named(const std::vector<ArchivedTerm>& terms, const std::string& name);

struct CertificateFacts {
    std::string subject;
    std::string issuer;
    std::vector<std::string> names;   ///< the host names and addresses that it is for
    std::optional<Timestamp> expires; ///< empty for never
};
/// From this long before a certificate expires, admins are warned.
inline constexpr double certificate_warning_s = 30 * 24 * 3600;

struct DirectorySettings {
    std::string url; ///< "ldaps://HOST[:PORT]", or "ldap://HOST[:PORT]" for StartTLS
    std::string base;
    std::optional<std::string> filter;      ///< `{login}` stands for the login
    std::optional<std::string> search_as;   ///< the DN that searches; else nobody does
    std::optional<std::string> password;    ///< of `search_as`; never given back
    std::optional<std::string> authorities; ///< in PEM; else the system's
};
inline constexpr const char* usual_directory_filter = "(uid={login})";

namespace api {

struct HubFacts {
    std::string version;
    int protocol = 0;
    std::string fingerprint;
};
/// Needs no token.
struct GetHub {
    static constexpr std::string_view route = "GET /v1/hub";
    using Reply = HubFacts;
};

struct Backup {
    BackupId id{};
    std::optional<std::int64_t> bytes; ///< once it is ready
};
/// It holds all that the hub has acknowledged so far, and is kept while it is asked after once a minute.
struct StartBackup {
    static constexpr std::string_view route = "POST /v1/backups";
    using Reply = Backup;
};
/// Refused if the backup failed.
struct GetBackup {
    static constexpr std::string_view route = "GET /v1/backups/{id}";
    using Reply = Backup;
    BackupId id{};
};
/// The answer is not JSON, but the next MiB of the file.
struct ReadBackup {
    static constexpr std::string_view route = "GET /v1/backups/{id}/content";
    BackupId id{};
    std::int64_t offset = 0;
};
struct EndBackup {
    static constexpr std::string_view route = "DELETE /v1/backups/{id}";
    using Reply = Done;
    BackupId id{};
};
struct LastBackup {
    std::optional<Timestamp> time;
};
/// The latest that was read to its end.
struct GetLastBackup {
    static constexpr std::string_view route = "GET /v1/backups";
    using Reply = LastBackup;
};

struct ArchivedTerms {
    std::vector<ArchivedTerm> terms;
};
/// Oldest first.
struct ListTerms {
    static constexpr std::string_view route = "GET /v1/terms";
    using Reply = ArchivedTerms;
};
struct TermEnding {
    ArchivedTerm term;
    int signed_out = 0;  ///< its students who are in no course that goes on
    int assignments = 0; ///< removed
};
/// Ends the present term under this name, with every course but those to `keep`.
struct ArchiveTerm {
    static constexpr std::string_view route = "POST /v1/terms";
    using Reply = TermEnding;
    std::string name;
    std::vector<CourseId> keep;
    bool dry_run = false;
};
/// Those of the courses that the caller taught.
struct ListArchivedReleases {
    static constexpr std::string_view route = "GET /v1/terms/{id}/releases";
    using Reply = Releases;
    TermId id{};
};
/// Lets a student of an archived term sign in again, as joining a course does.
struct RecallStudent {
    static constexpr std::string_view route = "POST /v1/recalls";
    using Reply = Person;
    std::string login;
};

struct Certificates {
    std::string fingerprint; ///< of the hub's own key
    CertificateFacts own;
    std::optional<CertificateFacts> institution;
    std::optional<std::string> problem; ///< why the institution's is not in use
    Timestamp now = 0;
};
struct GetCertificate {
    static constexpr std::string_view route = "GET /v1/certificate";
    using Reply = Certificates;
};
/// Both in PEM. The chain starts with the hub's certificate.
struct UseCertificate {
    static constexpr std::string_view route = "POST /v1/certificate";
    using Reply = Certificates;
    std::string chain;
    std::string key;
};
/// The institution's.
struct RemoveCertificate {
    static constexpr std::string_view route = "DELETE /v1/certificate";
    using Reply = Certificates;
};
/// Signs a new certificate of the hub's own, for the same key.
struct RenewCertificate {
    static constexpr std::string_view route = "POST /v1/certificate/renew";
    using Reply = Certificates;
    std::vector<std::string> names; ///< if empty, those that it has
    std::optional<int> days;        ///< else it never expires
};

struct DirectoryState {
    std::optional<DirectorySettings> settings;
    std::vector<std::string> own_passwords; ///< the logins, admins' apart, that have a password at the hub
    std::vector<std::string> admins_without_password;
};
struct GetDirectory {
    static constexpr std::string_view route = "GET /v1/directory";
    using Reply = DirectoryState;
};
/// Saved only if the directory answers a search with them.
struct SetDirectory {
    static constexpr std::string_view route = "POST /v1/directory";
    using Reply = DirectoryState;
    DirectorySettings settings;
};
struct RemoveDirectory {
    static constexpr std::string_view route = "DELETE /v1/directory";
    using Reply = DirectoryState;
};
struct DirectoryEntry {
    std::string dn;
};
/// not_found unless the directory has that login.
struct FindInDirectory {
    static constexpr std::string_view route = "POST /v1/directory/search";
    using Reply = DirectoryEntry;
    std::string login;
};
/// Drops these people's passwords at the hub, so that they sign in with the directory's.
struct AdoptDirectory {
    static constexpr std::string_view route = "POST /v1/directory/people";
    using Reply = DirectoryState;
    std::vector<std::string> logins;
};

} // namespace api
} // namespace warproom
