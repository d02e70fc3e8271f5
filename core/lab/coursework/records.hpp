#pragma once

// What the hub keeps of exercises: releases, submissions and marks.

#include "core/lab/judge.hpp"
#include "core/lab/records.hpp"

namespace warproom {

enum class ReleaseId : std::int64_t {};
enum class SubmissionId : std::int64_t {};

/// When and where one section does an exercise.
struct Terms {
    std::optional<std::string> section; ///< empty for every section that has no terms of its own
    std::optional<Timestamp> opens;     ///< empty for at once
    std::optional<Timestamp> due;
    std::optional<Timestamp> closes; ///< nothing is taken after it. Empty: never, but an exam closes when due
    double late_percent = 0;         ///< of the points earned, for each day late or part of one
    std::vector<MachineId> exam_pcs; ///< with any, it is an exam

    bool is_exam() const { return !exam_pcs.empty(); }
};

/// One student's own times.
struct Extension {
    PersonId person{};
    Timestamp due = 0;
    std::optional<Timestamp> opens; ///< for an exam that is sat on another day
};

struct TestSummary {
    std::string name;
    bool hidden = false;
    double points = 0;
    bool timed = false;
};

/// An exercise in one course. Releasing it again makes a new version of the same release.
struct Release {
    ReleaseId id{};
    std::optional<CourseId> course; ///< empty for the embedded lab's own, and once the course is removed
    std::string course_name;
    std::string exercise; ///< its id, such as "vector-add"
    std::string title;
    int version = 1;
    Timestamp released = 0; ///< this version
    double possible = 0;    ///< the points of all tests
    std::vector<TestSummary> tests;
    std::vector<Terms> terms;
    std::vector<Extension> extensions;
    bool withdrawn = false; ///< students no longer see it
    int students = 0;       ///< who have submitted
    int unmarked = 0;       ///< submissions
};

/// What a student may do with a release, now and at their PC.
enum class Access {
    open,
    not_yet,   ///< it has not opened
    closed,    ///< it can be read, but nothing more is taken
    other_pc,  ///< an exam, and this PC is not one of its own
    exam_only, ///< hidden while the student sits an exam
};

enum class MarkingState {
    waiting, ///< for its turn, or to be tried again after a failure of the lab
    marking,
    marked,
};

/// One attempt, without its files and its tests' results.
struct Submission {
    SubmissionId id{};
    ReleaseId release{};
    PersonId person{};
    int attempt = 1;
    Timestamp time = 0;
    std::string digest;                 ///< SHA-256 of its files, as on its receipt
    std::optional<std::string> machine; ///< the PC, if an agent vouched
    MarkingState state = MarkingState::waiting;
    std::optional<std::string> delay; ///< a sentence on why it is not marked yet
    int times_marked = 0;
    // These are of its last marking, which stands while it is marked again. Empty before the first.
    std::optional<int> version;
    std::optional<double> points;   ///< before any penalty
    std::optional<double> possible; ///< without skipped tests
    // These follow from the terms as they are now.
    int days_late = 0;
    double penalty_percent = 0;
};

/// How a submission did on one test. Of a hidden test, a student gets only the name, verdict and points.
struct MarkedTest {
    std::string name;
    bool hidden = false;
    Verdict verdict = Verdict::lab_failure;
    double points = 0; ///< what it is worth
    std::string detail;
    std::optional<Difference> difference;
    std::string errors; ///< the start of the program's stderr
    std::vector<std::string> arguments;
    std::optional<double> gpu_s;
};

struct Marking {
    int version = 1;
    Timestamp time = 0;
    std::string device; ///< label
    std::string compiler_errors;
    std::vector<MarkedTest> tests;
};

struct TestVerdict {
    std::string name;
    Verdict verdict = Verdict::lab_failure;
};

/// As much of a marking, or of a student's own check, as the grid needs.
struct Outline {
    Timestamp time = 0;
    std::string compiler_error; ///< the first, without its file and line
    std::vector<TestVerdict> tests;
};

struct Override {
    double points = 0;
    std::string comment;
    std::string by; ///< login
    Timestamp time = 0;
};

/// A student's mark for a release: the override, or else their best attempt after its penalty.
struct Mark {
    std::optional<double> points; ///< out of `possible`. Empty is no mark, which is not a zero
    double possible = 0;
    std::optional<SubmissionId> best;
    double penalty_percent = 0; ///< of that attempt
    int attempts = 0;
    int unmarked = 0; ///< attempts that are waiting or being marked, so that the mark may yet change
    std::optional<Override> overridden;
};

/// One student in the instructor's grid.
struct MarkRow {
    Person person;
    std::optional<std::string> section;
    std::optional<std::string> email;
    std::optional<std::string> student_id;
    std::optional<Timestamp> due; ///< theirs, with any extension
    Mark mark;
    std::optional<Submission> shown;              ///< the best attempt, or the latest while none is marked
    std::vector<std::optional<Verdict>> verdicts; ///< one for each of the release's tests
    /// The verdicts are those of `shown`, unless this is set: then they are of the student's own last check.
    std::optional<Timestamp> checked;
};

/// What went wrong for several students, in the latest marked attempt or check of each.
struct CommonError {
    std::string text;
    std::optional<std::string> test; ///< empty for a compiler's error
    std::vector<std::string> logins;
    std::optional<SubmissionId> example;
};

} // namespace warproom
