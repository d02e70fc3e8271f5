#pragma once

// The routes of exercises, work and marks; docs/marking.md describes them. Each change is announced as
// api::Change::exercises. A student's routes take the PC's voucher, without which an exam is refused.

#include "core/lab/coursework/records.hpp"
#include "core/protocol/names.hpp"

namespace warproom {

std::string to_string(Verdict value);
std::string to_string(MarkingState value);
std::string to_string(Access value);

} // namespace warproom

namespace warproom::api {

// Students.

struct MyExercise {
    ReleaseId release{};
    std::string id; ///< "vector-add"
    std::string title;
    std::string course; ///< empty for the embedded lab's own
    int version = 1;
    std::optional<Timestamp> opens;
    std::optional<Timestamp> due; ///< with any extension, as is `closes`
    std::optional<Timestamp> closes;
    double late_percent = 0;
    bool exam = false;
    bool extended = false;
    Access access = Access::open;
    std::optional<std::string> reason; ///< a sentence, unless it is open
    Mark mark;
    std::optional<Timestamp> saved; ///< when work was last saved to the hub
};
struct MyExercises {
    std::vector<MyExercise> exercises; ///< in the order of their release
    Timestamp now = 0;
    std::string time_zone; ///< the lab's
};
/// An instructor also gets those of their own courses, always open, to try them.
struct ListMyExercises {
    static constexpr std::string_view route = "POST /v1/my-exercises";
    using Reply = MyExercises;
    std::optional<std::string> voucher;
};

struct Handout {
    int version = 1;
    std::string brief;                ///< Markdown
    Files files;                      ///< a student's new folder
    std::vector<std::string> starter; ///< those of them that are the student's to change
};
struct GetHandout {
    static constexpr std::string_view route = "POST /v1/releases/{id}/handout";
    using Reply = Handout;
    ReleaseId id{};
    std::optional<std::string> voucher;
};

struct SavedWork {
    int revision = 0; ///< 0 when nothing has been saved
    std::optional<Timestamp> time;
    Files files;
};
/// The latest, or one of the few revisions before it.
struct GetWork {
    static constexpr std::string_view route = "POST /v1/releases/{id}/work";
    using Reply = SavedWork;
    ReleaseId id{};
    std::optional<int> revision;
    std::optional<std::string> voucher;
};
/// Refused (conflict) unless `base` is the latest revision. The reply has no files.
struct SaveWork {
    static constexpr std::string_view route = "POST /v1/releases/{id}/save";
    using Reply = SavedWork;
    ReleaseId id{};
    int base = 0;
    Files files;
    std::optional<std::string> voucher;
};

/// How `exercise check` went on the student's own PC. It is shown in the grid, and never counts for a mark.
struct ReportCheck {
    static constexpr std::string_view route = "POST /v1/releases/{id}/checked";
    using Reply = Done;
    ReleaseId id{};
    std::string compiler_errors;
    std::vector<TestVerdict> tests;
    std::optional<std::string> voucher;
};

struct Receipt {
    Submission submission;
    bool repeated = false; ///< the hub had it already
};
/// Answered once it is on the disk. The same `key`, or the same files as the last attempt, is that attempt.
struct Submit {
    static constexpr std::string_view route = "POST /v1/releases/{id}/submit";
    using Reply = Receipt;
    ReleaseId id{};
    std::string key;
    Files files;
    std::optional<std::string> voucher;
};

struct Attempts {
    std::vector<Submission> submissions; ///< oldest first
    Mark mark;
};
/// One's own, or for the release's instructors those of `person`.
struct ListAttempts {
    static constexpr std::string_view route = "POST /v1/releases/{id}/attempts";
    using Reply = Attempts;
    ReleaseId id{};
    std::optional<PersonId> person;
    std::optional<std::string> voucher;
};

struct OpenedSubmission {
    Submission submission;
    std::string login;
    Files files;
    std::optional<Marking> marking;
};
/// One's own, or any in a course that one teaches.
struct OpenSubmission {
    static constexpr std::string_view route = "POST /v1/submissions/{id}/open";
    using Reply = OpenedSubmission;
    SubmissionId id{};
    std::optional<std::string> voucher;
};

/// All that the hub keeps of one person for one release, as they may see it.
struct PersonalWork {
    std::string course;
    std::string exercise;
    std::vector<OpenedSubmission> submissions;
    std::vector<SavedWork> saved;
    std::optional<Outline> checked;
    std::optional<Extension> extension;
    std::optional<Override> overridden;
};
struct PersonalCoursework {
    std::vector<PersonalWork> exercises;
};

// Instructors.

struct Releases {
    std::vector<Release> releases;
    Timestamp now = 0;
    std::string time_zone;
};
/// Those of the courses that the caller teaches.
struct ListReleases {
    static constexpr std::string_view route = "GET /v1/releases";
    using Reply = Releases;
};
/// `files` are an instructor's folder. If they differ from the release's, they are its next version. The hub
/// checks their form; `warproom exercise release` also runs them.
struct ReleaseExercise {
    static constexpr std::string_view route = "POST /v1/releases";
    using Reply = Release;
    CourseId course{};
    Files files;
    std::vector<Terms> terms; ///< replace all earlier ones
    bool dry_run = false;
};
/// Replaces all of its terms. With none it is withdrawn from students; its terms, work and marks stay.
struct SetTerms {
    static constexpr std::string_view route = "POST /v1/releases/{id}/terms";
    using Reply = Release;
    ReleaseId id{};
    std::vector<Terms> terms;
};
/// Without `due`, it takes the extension back.
struct Extend {
    static constexpr std::string_view route = "POST /v1/releases/{id}/extend";
    using Reply = Release;
    ReleaseId id{};
    PersonId person{};
    std::optional<Timestamp> due;
    std::optional<Timestamp> opens;
};

struct Grid {
    Release release;
    std::vector<MarkRow> rows;       ///< by section and login
    std::vector<CommonError> errors; ///< the commonest first
    std::string time_zone;
};
struct GetGrid {
    static constexpr std::string_view route = "GET /v1/releases/{id}/marks";
    using Reply = Grid;
    ReleaseId id{};
};
struct Remarking {
    int submissions = 0;
};
/// Marks every attempt again: those of `person`, or everybody's.
struct Remark {
    static constexpr std::string_view route = "POST /v1/releases/{id}/remark";
    using Reply = Remarking;
    ReleaseId id{};
    std::optional<PersonId> person;
};
/// The student sees the comment, which is required. Without `points`, it takes the override back.
struct OverrideMark {
    static constexpr std::string_view route = "POST /v1/releases/{id}/override";
    using Reply = Mark;
    ReleaseId id{};
    PersonId person{};
    std::optional<double> points;
    std::string comment;
};

} // namespace warproom::api
