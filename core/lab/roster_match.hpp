#pragma once

#include "core/lab/records.hpp"
#include "core/lab/roster.hpp"

namespace warproom {

/// A person with all that a roster may know them by.
struct KnownPerson {
    Person person;
    std::optional<std::string> email;
    std::optional<std::string> student_id;
};

struct RosterMatch {
    RosterEntry entry;           ///< without empty fields; for a new person, with a free login and a name
    std::optional<Person> known; ///< empty for a new person
};

/// Finds each entry's person by login, else student id, else email, whatever the case of their letters.
/// Throws Failure, naming the entry: bad_input if it is malformed or repeated, conflict if it is ambiguous.
std::vector<RosterMatch> match_roster(const std::vector<RosterEntry>& entries,
                                      const std::vector<KnownPerson>& people);

} // namespace warproom
