#pragma once

#include "core/protocol/upkeep/routes.hpp"
#include "core/store/store.hpp"

namespace warproom {

/// Which courses, releases and students belong to terms that have ended. Throws as Store does.
class TermStore {
public:
    explicit TermStore(Store& store) : store_(store), database_(store.database()) {}

    /// Oldest first.
    std::vector<ArchivedTerm> terms();
    /// not_found
    ArchivedTerm term(TermId id);

    /// With `request.dry_run`, says the same and changes nothing. conflict if the name is taken, or if no
    /// course would be archived.
    api::TermEnding archive(const api::ArchiveTerm& request, Timestamp now);

    std::vector<ReleaseId> releases_of(TermId id);
    /// Those who left with that term, and have not come back.
    std::vector<Person> archived_people(TermId id);
    /// The name of the term with which they left.
    std::optional<std::string> term_of(PersonId person);
    void recall(PersonId person);
    /// conflict if it is archived.
    void require_present(CourseId course);

private:
    TermId add_term(const std::string& name, Timestamp now);
    void archive_course(const Course& course, TermId term, const std::string& term_name);

    Store& store_;
    Database& database_;
};

} // namespace warproom
