#include "server/hub/caller.hpp"

#include "core/store/upkeep/term_store.hpp"
#include "server/hub/clocks.hpp"

#include <algorithm>

namespace warproom {

void audited(Store& store, const Caller& caller, const char* action,
             const std::function<std::string()>& act) {
    const auto login = caller.person ? std::optional(caller.person->login) : std::nullopt;
    store.atomically([&] { store.add_audit_entry({time_now(), login, caller.peer_address, action, act()}); });
}

std::vector<Person> people_in_reach(Store& store, const Caller& caller) {
    return caller.is_admin() ? store.people() : store.people_in_reach(caller.person->id);
}

Person person_in_reach(Store& store, const Caller& caller, PersonId id) {
    if (!caller.is_admin() && std::ranges::count(store.people_who_reach(id), caller.person->id) == 0) {
        throw Failure(Cause::not_found, "There is no person with the id " + std::to_string(number(id)) +
                                            " among the students of your courses.");
    }
    return store.person(id);
}

bool teaches(const Caller& caller, const Course& course) {
    return caller.is_admin() || std::ranges::count(course.instructors, caller.person->id, &Person::id) > 0;
}

Course course_in_reach(Store& store, const Caller& caller, CourseId id) {
    Course course = store.course(id);
    if (!teaches(caller, course)) {
        throw Failure(Cause::not_found,
                      "You teach no course with the id " + std::to_string(number(id)) + ".");
    }
    TermStore(store).require_present(id);
    return course;
}

bool holds_account(Store& store, const Caller& caller, PersonId id) {
    return caller.is_admin() || store.holds_account(caller.person->id, id);
}

Person held_account(Store& store, const Caller& caller, PersonId id) {
    Person person = person_in_reach(store, caller, id);
    if (!holds_account(store, caller, id)) {
        throw Failure(Cause::forbidden,
                      "The account '" + person.login +
                          "' does not belong to your courses alone. Ask an admin to do this.");
    }
    return person;
}

} // namespace warproom
