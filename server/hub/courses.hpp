#pragma once

#include "server/hub/caller.hpp"
#include "server/hub/fleet.hpp"

namespace warproom {

/// The routes that say who teaches and who takes each course.
class Courses {
public:
    Courses(Store& store, Announce announce) : store_(store), announce_(std::move(announce)) {}

    api::CourseList handle(const api::ListCourses& request, const Caller& caller);
    Course handle(const api::SaveCourse& request, const Caller& caller);
    api::Done handle(const api::RemoveCourse& request, const Caller& caller);
    api::Done handle(const api::PlaceStudent& request, const Caller& caller);
    api::Done handle(const api::DropStudent& request, const Caller& caller);
    RosterChanges handle(const api::ImportRoster& request, const Caller& caller);

private:
    void apply(const Course& course, const std::vector<RosterMatch>& matches, const Caller& caller);
    /// Audits `act`, and announces it.
    void change(const Caller& caller, const char* action, const std::function<std::string()>& act);

    Store& store_;
    Announce announce_;
};

} // namespace warproom
