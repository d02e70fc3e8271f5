#pragma once

// For json.cpp beside it, and tests that need every route: the types of coursework that have a JSON form.

#include "core/protocol/coursework/routes.hpp"
#include "core/protocol/json_fields.hpp"

// clang-format off
#define WARPROOM_COURSEWORK_RECORDS(RECORD) \
    RECORD(Terms, (section, opens, due, closes, late_percent, exam_pcs)) \
    RECORD(Extension, (person, due, opens)) \
    RECORD(TestSummary, (name, hidden, points, timed)) \
    RECORD(Release, (id, course, course_name, exercise, title, version, released, possible, tests, terms, \
                     extensions, withdrawn, students, unmarked)) \
    RECORD(Submission, (id, release, person, attempt, time, digest, machine, state, delay, times_marked, \
                        version, points, possible, days_late, penalty_percent)) \
    RECORD(OutputPlace, (line, text, offset, word)) \
    RECORD(Difference, (expected, actual)) \
    RECORD(MarkedTest, (name, hidden, verdict, points, detail, difference, errors, arguments, gpu_s)) \
    RECORD(Marking, (version, time, device, compiler_errors, tests)) \
    RECORD(TestVerdict, (name, verdict)) \
    RECORD(Outline, (time, compiler_error, tests)) \
    RECORD(Override, (points, comment, by, time)) \
    RECORD(Mark, (points, possible, best, penalty_percent, attempts, unmarked, overridden)) \
    RECORD(MarkRow, (person, section, email, student_id, due, mark, shown, verdicts, checked)) \
    RECORD(CommonError, (text, test, logins, example))

#define WARPROOM_COURSEWORK_API_RECORDS(RECORD) \
    RECORD(MyExercise, (release, id, title, course, version, opens, due, closes, late_percent, exam, \
                        extended, access, reason, mark, saved)) \
    RECORD(MyExercises, (exercises, now, time_zone)) \
    RECORD(Handout, (version, brief, files, starter)) \
    RECORD(SavedWork, (revision, time, files)) \
    RECORD(Receipt, (submission, repeated)) \
    RECORD(Attempts, (submissions, mark)) \
    RECORD(OpenedSubmission, (submission, login, files, marking)) \
    RECORD(PersonalWork, (course, exercise, submissions, saved, checked, extension, overridden)) \
    RECORD(PersonalCoursework, (exercises)) \
    RECORD(Releases, (releases, now, time_zone)) \
    RECORD(Grid, (release, rows, errors, time_zone)) \
    RECORD(Remarking, (submissions))

#define WARPROOM_COURSEWORK_REQUESTS(REQUEST) \
    REQUEST(ListMyExercises, (voucher), "") \
    REQUEST(GetHandout, (id, voucher), "") \
    REQUEST(GetWork, (id, revision, voucher), "") \
    REQUEST(SaveWork, (id, base, files, voucher), "") \
    REQUEST(ReportCheck, (id, compiler_errors, tests, voucher), "compiler_errors") \
    REQUEST(Submit, (id, key, files, voucher), "") \
    REQUEST(ListAttempts, (id, person, voucher), "") \
    REQUEST(OpenSubmission, (id, voucher), "") \
    REQUEST(ListReleases, (), "") \
    REQUEST(ReleaseExercise, (course, files, terms, dry_run), "dry_run") \
    REQUEST(SetTerms, (id, terms), "") \
    REQUEST(Extend, (id, person, due, opens), "") \
    REQUEST(GetGrid, (id), "") \
    REQUEST(Remark, (id, person), "") \
    REQUEST(OverrideMark, (id, person, points, comment), "comment")
// clang-format on

namespace warproom {

template <>
inline constexpr std::string_view defaulted_fields<Terms> = "late_percent exam_pcs";

WARPROOM_COURSEWORK_RECORDS(WARPROOM_DESCRIBE)
namespace api {
WARPROOM_COURSEWORK_API_RECORDS(WARPROOM_DESCRIBE)
WARPROOM_COURSEWORK_REQUESTS(WARPROOM_DESCRIBE)
} // namespace api
WARPROOM_COURSEWORK_REQUESTS(WARPROOM_DEFAULTS)

} // namespace warproom
