#pragma once

#include "core/store/store.hpp"

namespace warproom {

struct ErrandRoute {
    MachineId machine{};
    DeviceId device{};
};

/// Who sent a request. Both `person` and `machine` are empty on a route that needs no token.
struct Caller {
    std::optional<Person> person;
    std::optional<MachineId> machine;
    std::string token;
    std::string peer_address;
    std::string local_address;
    bool is_errand = false; ///< an agent measuring overhead in this person's name: its runs are `measuring`
    ErrandRoute errand_route;

    bool is_admin() const { return person && person->role == Role::admin; }
};

/// Does `act` and enters it in the audit log, both or neither. `act` returns the entry's subject.
void audited(Store& store, const Caller& caller, const char* action, const std::function<std::string()>& act);

// An admin reaches everyone, an instructor the students of their own courses, and everyone themselves. What
// is out of reach is not_found, as if it did not exist.

std::vector<Person> people_in_reach(Store& store, const Caller& caller);
Person person_in_reach(Store& store, const Caller& caller, PersonId id);
bool teaches(const Caller& caller, const Course& course);
Course course_in_reach(Store& store, const Caller& caller, CourseId id);

/// Whether the caller may hand out the way into this account, which is as good as having it.
bool holds_account(Store& store, const Caller& caller, PersonId id);
/// As `person_in_reach`, but forbidden unless the caller holds the account.
Person held_account(Store& store, const Caller& caller, PersonId id);

} // namespace warproom
