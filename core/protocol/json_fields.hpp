#pragma once

// For json.cpp, and tests that need every route: the lab's types that have a JSON form, with their
// fields. A field left out fails to compile.

#include "core/protocol/json_description.hpp"

// clang-format off
#define WARPROOM_RECORDS(RECORD) \
    RECORD(HubAddress, (host, port, fingerprint)) \
    RECORD(Person, (id, login, name, role)) \
    RECORD(Student, (person, section, has_password)) \
    RECORD(Course, (id, name, instructors, students)) \
    RECORD(AuditEntry, (time, person, address, action, subject)) \
    RECORD(RosterEntry, (name, login, email, student_id, section)) \
    RECORD(RosterChange, (login, name, section, previous_section, new_person)) \
    RECORD(RosterChanges, (course, new_course, added, kept, moved, dropped)) \
    RECORD(Seat, (room, row, column)) \
    RECORD(Hardware, (name, board, cards, is_virtual, folder)) \
    RECORD(Machine, (id, name, kind, address, online, last_seen, seated, seat, offline_reason, \
                     failures_in_a_row)) \
    RECORD(OpenclDescription, (platform, is_cpu)) \
    RECORD(DeviceDescription, (key, kind, name, memory_bytes, architecture, processors, double_precision, \
                               opencl)) \
    RECORD(DeviceLoad, (busy, memory_used_bytes, temperature_c)) \
    RECORD(Device, (id, machine, label, description, online, load, running, runs_at_once, draining, \
                    problem)) \
    RECORD(RunLimits, (memory_bytes, run_s, kernel_s, idle_s)) \
    RECORD(PoolRules, (runs_at_once, runs_per_person, limits)) \
    RECORD(Pool, (id, name, devices, rules)) \
    RECORD(WeeklyTime, (weekday, from_minute, to_minute)) \
    RECORD(Assignment, (id, person, machine, pool, device, course, section, weekly, active, instructor, \
                        course_name)) \
    RECORD(RunReport, (outcome, exit_code, detail, wall_s, queue_s, forwarding_s, gpu_s, calls, round_trips, \
                       bytes_in, bytes_out)) \
    RECORD(Run, (id, person, machine, device, program, started, report, exercise, purpose)) \
    RECORD(Needs, (architecture, memory_bytes, double_precision, device)) \
    RECORD(QueuedRun, (id, person, machine, program, since, place, wait_s)) \
    RECORD(RaisedHand, (person, machine, note, since)) \
    RECORD(Message, (id, time, from, text)) \
    RECORD(Admission, (run, host, port, device, ticket, run_key, queue_s, built_for))

#define WARPROOM_API_RECORDS(RECORD) \
    RECORD(Error, (cause, message)) \
    RECORD(ErrorReply, (error)) \
    RECORD(Done, ()) \
    RECORD(Identity, (person, hub_version, embedded, now, has_password)) \
    RECORD(Lab, (people, machines, devices, pools, assignments, running, now, time_zone, queue, hands, \
                 messages)) \
    RECORD(Code, (code)) \
    RECORD(SignedIn, (token, person, expires)) \
    RECORD(FirstCode, (person, section, code, expires)) \
    RECORD(FirstCodes, (course, codes, unused, withheld)) \
    RECORD(CourseList, (courses)) \
    RECORD(AuditLog, (entries)) \
    RECORD(JoinCode, (id, kind, expires, uses)) \
    RECORD(JoinCodes, (codes)) \
    RECORD(SeatChange, (machine, seat)) \
    RECORD(Delivery, (people)) \
    RECORD(Messages, (messages)) \
    RECORD(Enrolment, (machine, name, token, key)) \
    RECORD(CheckedIn, (now, name, enrolment)) \
    RECORD(DeviceState, (description, load, problem)) \
    RECORD(EndOrder, (run, reason)) \
    RECORD(HubTime, (now, end, errand)) \
    RECORD(BuildTarget, (kind, architectures, description, messages)) \
    RECORD(Turn, (run, admission, ended, place, wait_s, cause, further)) \
    RECORD(Runs, (runs, next)) \
    RECORD(UsagePoint, (time, load)) \
    RECORD(UsageSeries, (device, label, points)) \
    RECORD(Utilisation, (from, to, step_s, series))

// The last column names the fields that a caller may leave out, beside those that are std::optional.
#define WARPROOM_API_REQUESTS(REQUEST) \
    REQUEST(WhoAmI, (), "") \
    REQUEST(GetLab, (), "") \
    REQUEST(AddPerson, (login, name, role), "name role") \
    REQUEST(ChangePerson, (id, name, role), "") \
    REQUEST(RemovePerson, (id), "") \
    REQUEST(MakeSignInCode, (id), "") \
    REQUEST(SignIn, (secret), "") \
    REQUEST(SignInWithPassword, (login, password, keep, voucher), "keep") \
    REQUEST(SignInWithFirstCode, (login, code, password, keep, voucher), "keep") \
    REQUEST(SignOut, (staying), "staying") \
    REQUEST(ChangePassword, (current, password, voucher), "current") \
    REQUEST(ResetPassword, (id), "") \
    REQUEST(RevokeTokens, (id), "") \
    REQUEST(ListCourses, (), "") \
    REQUEST(SaveCourse, (name, instructors), "") \
    REQUEST(RemoveCourse, (id), "") \
    REQUEST(PlaceStudent, (id, person, section), "") \
    REQUEST(DropStudent, (id, person), "") \
    REQUEST(MakeFirstCodes, (id, section, renew), "renew") \
    REQUEST(GetAuditLog, (last), "last") \
    REQUEST(ImportRoster, (course, entries, dry_run), "dry_run") \
    REQUEST(MakeJoinCode, (kind), "") \
    REQUEST(ListJoinCodes, (), "") \
    REQUEST(RevokeJoinCode, (id), "") \
    REQUEST(RenameMachine, (id, name), "") \
    REQUEST(RemoveMachine, (id), "") \
    REQUEST(ArrangeSeats, (seats), "") \
    REQUEST(RaiseHand, (note, voucher), "note") \
    REQUEST(LowerHand, (id), "") \
    REQUEST(SendMessage, (text, machines, people), "machines people") \
    REQUEST(ListMessages, (), "") \
    REQUEST(Enrol, (secret, name, kind, hardware), "") \
    REQUEST(CheckIn, (hardware, instance, age_s), "age_s") \
    REQUEST(Heartbeat, (host, port, devices, runs, leaving, instance), "devices runs leaving") \
    REQUEST(SavePool, (name, devices, rules), "") \
    REQUEST(RemovePool, (id), "") \
    REQUEST(DrainDevice, (id, draining), "draining") \
    REQUEST(SetTimeZone, (name), "") \
    REQUEST(Assign, (person, machine, pool, device, course, section, weekly), "") \
    REQUEST(Unassign, (id), "") \
    REQUEST(GetBuildTarget, (device, voucher, opencl), "device opencl") \
    REQUEST(StartRun, (program, device, voucher, age_s), "device age_s") \
    REQUEST(QueueRun, (key, program, device, voucher, age_s, exclusive, exercise, on_server, gpus, needs, \
                       arguments, opencl, builds), "device age_s exclusive on_server gpus opencl builds") \
    REQUEST(EndRun, (id), "") \
    REQUEST(ReportRun, (id, report), "") \
    REQUEST(RecordRun, (key, program, voucher, age_s, report, exercise), "age_s") \
    REQUEST(ListRuns, (since, last, before), "") \
    REQUEST(GetUtilisation, (last_s, points), "last_s points")
// clang-format on

namespace warproom {

template <>
inline constexpr std::string_view defaulted_fields<DeviceDescription> = "double_precision";
template <>
inline constexpr std::string_view defaulted_fields<Hardware> = "is_virtual folder";
template <>
inline constexpr std::string_view defaulted_fields<Needs> = "double_precision";
template <>
inline constexpr std::string_view defaulted_fields<api::Turn> = "further";
template <>
inline constexpr std::string_view defaulted_fields<RunReport> = "detail";
template <>
inline constexpr std::string_view defaulted_fields<PoolRules> = "runs_at_once runs_per_person limits";

WARPROOM_RECORDS(WARPROOM_DESCRIBE)
namespace api {
WARPROOM_API_RECORDS(WARPROOM_DESCRIBE)
WARPROOM_API_REQUESTS(WARPROOM_DESCRIBE)
} // namespace api
WARPROOM_API_REQUESTS(WARPROOM_DEFAULTS)

} // namespace warproom
