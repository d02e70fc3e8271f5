#pragma once

#include "core/lab/records.hpp"

namespace warproom {

/// A place in a course. It leaves the person's role as it is: an instructor may sit in another's course.
struct Student {
    Person person;
    std::optional<std::string> section;
    bool has_password = false;
};

/// Its sections are those that its students are in.
struct Course {
    CourseId id{};
    std::string name;
    std::vector<Person> instructors;
    std::vector<Student> students;
};

/// One administrative act.
struct AuditEntry {
    Timestamp time = 0;
    std::optional<std::string> person; ///< the login of who did it; empty for the hub itself or a machine
    std::string address;
    std::string action; ///< "person.reset"
    std::string subject;
};

} // namespace warproom
