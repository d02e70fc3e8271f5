#pragma once

#include "core/protocol/json_description.hpp"
#include "core/protocol/upkeep/routes.hpp"

// clang-format off
#define WARPROOM_UPKEEP_RECORDS(RECORD) \
    RECORD(ArchivedCourse, (id, name)) \
    RECORD(ArchivedTerm, (id, name, started, ended, courses, students, releases, submissions)) \
    RECORD(CertificateFacts, (subject, issuer, names, expires)) \
    RECORD(DirectorySettings, (url, base, filter, search_as, password, authorities))

#define WARPROOM_UPKEEP_REPLIES(RECORD) \
    RECORD(HubFacts, (version, protocol, fingerprint)) \
    RECORD(Backup, (id, bytes)) \
    RECORD(LastBackup, (time)) \
    RECORD(ArchivedTerms, (terms)) \
    RECORD(TermEnding, (term, signed_out, assignments)) \
    RECORD(Certificates, (fingerprint, own, institution, problem, now)) \
    RECORD(DirectoryState, (settings, own_passwords, admins_without_password)) \
    RECORD(DirectoryEntry, (dn))

#define WARPROOM_UPKEEP_REQUESTS(REQUEST) \
    REQUEST(GetHub, (), "") \
    REQUEST(StartBackup, (), "") \
    REQUEST(GetBackup, (id), "") \
    REQUEST(ReadBackup, (id, offset), "offset") \
    REQUEST(EndBackup, (id), "") \
    REQUEST(GetLastBackup, (), "") \
    REQUEST(ListTerms, (), "") \
    REQUEST(ArchiveTerm, (name, keep, dry_run), "keep dry_run") \
    REQUEST(ListArchivedReleases, (id), "") \
    REQUEST(RecallStudent, (login), "") \
    REQUEST(GetCertificate, (), "") \
    REQUEST(UseCertificate, (chain, key), "") \
    REQUEST(RemoveCertificate, (), "") \
    REQUEST(RenewCertificate, (names, days), "names") \
    REQUEST(GetDirectory, (), "") \
    REQUEST(SetDirectory, (settings), "") \
    REQUEST(RemoveDirectory, (), "") \
    REQUEST(FindInDirectory, (login), "") \
    REQUEST(AdoptDirectory, (logins), "")
// clang-format on

namespace warproom {

WARPROOM_UPKEEP_RECORDS(WARPROOM_DESCRIBE)
namespace api {
WARPROOM_UPKEEP_REPLIES(WARPROOM_DESCRIBE)
WARPROOM_UPKEEP_REQUESTS(WARPROOM_DESCRIBE)
} // namespace api
WARPROOM_UPKEEP_REQUESTS(WARPROOM_DEFAULTS)

} // namespace warproom
