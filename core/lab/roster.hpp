#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warproom {

/// One student as a roster gives them. It needs a login, an email or a student id.
struct RosterEntry {
    std::optional<std::string> name;
    std::optional<std::string> login;
    std::optional<std::string> email;
    std::optional<std::string> student_id;
    std::optional<std::string> section;
};

/// What an import does to one person.
struct RosterChange {
    std::string login;
    std::string name;
    std::optional<std::string> section;          ///< after the import; for one who is dropped, before it
    std::optional<std::string> previous_section; ///< of one who is moved
    bool new_person = false;                     ///< the lab did not know them
};

/// Every entry is in one of `added`, `kept` and `moved`, in the roster's order.
struct RosterChanges {
    std::string course;
    bool new_course = false;
    std::vector<RosterChange> added;
    std::vector<RosterChange> kept;
    std::vector<RosterChange> moved;
    std::vector<RosterChange> dropped; ///< from the course alone: they keep their account and their runs
};

} // namespace warproom
