#include "core/store/migrations.hpp"

namespace warproom {

// Archiving a term deletes none of its records. These tables say which belong to the past.
const char* const upkeep_migration = R"sql(
CREATE TABLE terms (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    started REAL NOT NULL,
    ended REAL NOT NULL
) STRICT;

CREATE TABLE archived_courses (
    course INTEGER PRIMARY KEY REFERENCES courses,
    term INTEGER NOT NULL REFERENCES terms
) STRICT;

CREATE TABLE archived_releases (
    release INTEGER PRIMARY KEY REFERENCES releases,
    term INTEGER NOT NULL REFERENCES terms
) STRICT;

CREATE TABLE archived_people (
    person INTEGER PRIMARY KEY REFERENCES people,
    term INTEGER NOT NULL REFERENCES terms
) STRICT;

CREATE TRIGGER student_returns AFTER INSERT ON course_students
BEGIN DELETE FROM archived_people WHERE person = NEW.person; END;

DROP VIEW reach;
CREATE VIEW reach AS
SELECT teaching.person AS instructor, taking.person AS student, joined,
       EXISTS (SELECT 1 FROM entrusted WHERE course = taking.course AND person = taking.person) AS entrusted
FROM course_instructors AS teaching
JOIN course_students AS taking USING (course)
JOIN people ON people.id = taking.person AND role = 'student'
WHERE course NOT IN (SELECT course FROM archived_courses);

-- The time in which a student's runs count for a course. One whom a roster merely named keeps their earlier
-- runs to themselves.
CREATE VIEW course_spans AS
SELECT course, person, section,
       iif(EXISTS (SELECT 1 FROM entrusted WHERE course = taking.course AND person = taking.person),
           (SELECT coalesce(max(ended), 0) FROM terms WHERE ended <= joined), joined) AS since,
       coalesce((SELECT ended FROM archived_courses JOIN terms ON id = term WHERE course = taking.course),
                9e999) AS until
FROM course_students AS taking;
)sql";

} // namespace warproom
