#pragma once

#include "server/hub/coursework/marker.hpp"

namespace warproom {

/// The routes by which an instructor releases exercises, and sees and changes marks.
class Instructors {
public:
    Instructors(const HubCore& core, Shelf& shelf, Marker& marker)
        : core_(core), shelf_(shelf), store_(shelf.store()), marker_(marker) {}

    api::Releases handle(const api::ListReleases& request, const Caller& caller);
    Release handle(const api::ReleaseExercise& request, const Caller& caller);
    Release handle(const api::SetTerms& request, const Caller& caller);
    Release handle(const api::Extend& request, const Caller& caller);
    api::Grid handle(const api::GetGrid& request, const Caller& caller);
    api::Remarking handle(const api::Remark& request, const Caller& caller);
    Mark handle(const api::OverrideMark& request, const Caller& caller);

private:
    void change(const Caller& caller, const char* action, const std::function<std::string()>& act);
    void check(const std::vector<Terms>& terms, const Release& release);
    std::string describe(const std::vector<Terms>& terms) const;
    /// Those whom it goes to, and those of its course who have handed it in all the same.
    std::vector<Student> students_of(const Release& release);
    /// Throws Failure (not_found).
    Person student_of(const Release& release, PersonId id);

    const HubCore& core_;
    Shelf& shelf_;
    CourseworkStore& store_;
    Marker& marker_;
};

} // namespace warproom
