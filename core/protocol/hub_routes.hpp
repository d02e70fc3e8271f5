#pragma once

// The hub's API. Each struct is one route's request; its fields are the JSON body, or for GET the query.
// `{id}` in a path is the field `id`.

#include "core/lab/course.hpp"
#include "core/lab/roster.hpp"
#include "core/protocol/ticket.hpp"

#include <string_view>

namespace warproom::api {

inline constexpr int default_port = 7420;
/// The hub hangs up on a connection that has been unused for this long.
inline constexpr int idle_seconds = 60;

struct Done {};

struct Identity {
    Person person;
    std::string hub_version;
    bool embedded = false;
    Timestamp now = 0;
    bool has_password = false;
};
struct WhoAmI {
    static constexpr std::string_view route = "GET /v1/me";
    using Reply = Identity;
};

struct Lab {
    std::vector<Person> people;
    std::vector<Machine> machines;
    std::vector<Device> devices;
    std::vector<Pool> pools;
    std::vector<Assignment> assignments;
    std::vector<Run> running;
    Timestamp now = 0;
};
/// Only the people within the caller's reach, with their assignments, seats and runs.
struct GetLab {
    static constexpr std::string_view route = "GET /v1/lab";
    using Reply = Lab;
};

/// One line to paste: the hub's address, its certificate's fingerprint and a secret.
struct Code {
    std::string code;
};
struct AddPerson {
    static constexpr std::string_view route = "POST /v1/people";
    using Reply = Person;
    std::string login;
    std::string name;
    Role role = Role::student;
};
struct MakeSignInCode {
    static constexpr std::string_view route = "POST /v1/people/{id}/codes";
    using Reply = Code;
    PersonId id{};
};
struct SignedIn {
    std::string token;
    Person person;
    Timestamp expires = 0;
};
/// Needs no token; a code works once.
struct SignIn {
    static constexpr std::string_view route = "POST /v1/sign-in";
    using Reply = SignedIn;
    std::string secret;
};

/// Needs no token. With `keep` the token lasts 30 days, not 12 hours.
struct SignInWithPassword {
    static constexpr std::string_view route = "POST /v1/sign-in/password";
    using Reply = SignedIn;
    std::string login;
    std::string password;
    bool keep = false;
    std::optional<std::string> voucher;
};
/// Needs no token. Spends the code, and makes `password` the person's.
struct SignInWithFirstCode {
    static constexpr std::string_view route = "POST /v1/sign-in/first-code";
    using Reply = SignedIn;
    std::string login;
    std::string code;
    std::string password;
    bool keep = false;
    std::optional<std::string> voucher;
};
/// Revokes the token that it comes with.
struct SignOut {
    static constexpr std::string_view route = "POST /v1/sign-out";
    using Reply = Done;
};
/// Revokes the person's other tokens. One who has no password yet needs no `current`.
struct ChangePassword {
    static constexpr std::string_view route = "POST /v1/me/password";
    using Reply = Done;
    std::string current;
    std::string password;
    std::optional<std::string> voucher;
};
struct FirstCode {
    Person person;
    std::optional<std::string> section;
    std::string code;
    Timestamp expires = 0;
};
/// Takes away the person's password, tokens and codes.
struct ResetPassword {
    static constexpr std::string_view route = "POST /v1/people/{id}/reset";
    using Reply = FirstCode;
    PersonId id{};
};
/// With the person's unused codes. The password stays.
struct RevokeTokens {
    static constexpr std::string_view route = "DELETE /v1/people/{id}/tokens";
    using Reply = Done;
    PersonId id{};
};

struct CourseList {
    std::vector<Course> courses;
};
/// Those that the caller teaches, and with their own place alone those that they take.
struct ListCourses {
    static constexpr std::string_view route = "GET /v1/courses";
    using Reply = CourseList;
};
/// Makes the course, or replaces the instructors of the one with this name.
struct SaveCourse {
    static constexpr std::string_view route = "POST /v1/courses";
    using Reply = Course;
    std::string name;
    std::vector<PersonId> instructors;
};
struct RemoveCourse {
    static constexpr std::string_view route = "DELETE /v1/courses/{id}";
    using Reply = Done;
    CourseId id{};
};
/// Adds a person to the course, or moves them to this section.
struct PlaceStudent {
    static constexpr std::string_view route = "POST /v1/courses/{id}/students";
    using Reply = Done;
    CourseId id{};
    PersonId person{};
    std::optional<std::string> section;
};
struct DropStudent {
    static constexpr std::string_view route = "POST /v1/courses/{id}/drops";
    using Reply = Done;
    CourseId id{};
    PersonId person{};
};
/// Each student without a password is in one of the lists.
struct FirstCodes {
    std::string course;
    std::vector<FirstCode> codes;
    std::vector<Person> unused;   ///< their earlier code still works
    std::vector<Person> withheld; ///< only an admin can give them one
};
/// With `renew`, unused codes are replaced too.
struct MakeFirstCodes {
    static constexpr std::string_view route = "POST /v1/courses/{id}/first-codes";
    using Reply = FirstCodes;
    CourseId id{};
    std::optional<std::string> section;
    bool renew = false;
};
struct AuditLog {
    std::vector<AuditEntry> entries;
};
/// The newest entries, oldest first.
struct GetAuditLog {
    static constexpr std::string_view route = "GET /v1/audit";
    using Reply = AuditLog;
    int last = 200;
};
/// Makes the course's students those of the roster, all or nothing, and the course if there is none. A
/// refusal names the entry by its place, from 1.
struct ImportRoster {
    static constexpr std::string_view route = "POST /v1/rosters";
    using Reply = RosterChanges;
    std::string course;
    std::vector<RosterEntry> entries;
    bool dry_run = false;
};

struct MakeJoinCode {
    static constexpr std::string_view route = "POST /v1/join-codes";
    using Reply = Code;
    MachineKind kind = MachineKind::pc;
};
struct Enrolment {
    MachineId machine{};
    std::string name;
    std::string token;
    SecretKey key{}; ///< opens a server's tickets, or seals a PC's vouchers
};
/// Needs no token. A name that is taken gets a number.
struct Enrol {
    static constexpr std::string_view route = "POST /v1/machines";
    using Reply = Enrolment;
    std::string secret;
    std::string name;
    MachineKind kind = MachineKind::pc;
};

struct DeviceState {
    DeviceDescription description;
    DeviceLoad load;
};
struct HubTime {
    Timestamp now = 0;
};
/// With a machine's token, every `heartbeat_seconds`. An agent leaves all but `leaving` empty.
struct Heartbeat {
    static constexpr std::string_view route = "POST /v1/heartbeat";
    using Reply = HubTime;
    std::optional<std::string> host; ///< where PCs reach the node; else the address this came from
    std::optional<int> port;
    std::vector<DeviceState> devices;
    std::vector<RunId> runs; ///< being served, or with a report still to be delivered
    bool leaving = false;
};
inline constexpr int heartbeat_seconds = 2;

/// Makes the pool, or replaces the devices of the one with this name.
struct SavePool {
    static constexpr std::string_view route = "POST /v1/pools";
    using Reply = Pool;
    std::string name;
    std::vector<DeviceId> devices;
};
struct RemovePool {
    static constexpr std::string_view route = "DELETE /v1/pools/{id}";
    using Reply = Done;
    PoolId id{};
};
/// Replaces what that person or machine had.
struct Assign {
    static constexpr std::string_view route = "POST /v1/assignments";
    using Reply = Assignment;
    std::optional<PersonId> person;
    std::optional<MachineId> machine;
    std::optional<PoolId> pool;
    std::optional<DeviceId> device;
};
struct Unassign {
    static constexpr std::string_view route = "DELETE /v1/assignments/{id}";
    using Reply = Done;
    AssignmentId id{};
};

struct BuildTarget {
    DeviceKind kind = DeviceKind::cuda;
    std::vector<int> architectures; ///< of every GPU that the run might get
    std::string description;        ///< "pool lab-a (NVIDIA H100)", "gpu1/cpu (CPU device)"
};
/// What to compile for. Refused as a run would be.
struct GetBuildTarget {
    static constexpr std::string_view route = "POST /v1/build-target";
    using Reply = BuildTarget;
    DevicePreference device = DevicePreference::automatic;
    std::optional<std::string> voucher;
};
struct StartRun {
    static constexpr std::string_view route = "POST /v1/runs";
    using Reply = Admission;
    std::string program;
    DevicePreference device = DevicePreference::automatic;
    std::optional<std::string> voucher;
    double age_s = 0; ///< how long the program has been running
};
/// From the run's person or its node. Sending it twice counts once.
struct ReportRun {
    static constexpr std::string_view route = "POST /v1/runs/{id}/report";
    using Reply = Done;
    RunId id{};
    RunReport report;
};
/// A run that never asked for a device, such as one that did not compile. Repeating `key` counts once.
struct RecordRun {
    static constexpr std::string_view route = "POST /v1/runs/without-device";
    using Reply = Done;
    std::string key;
    std::string program;
    std::optional<std::string> voucher;
    double age_s = 0;
    RunReport report;
};
struct Runs {
    std::vector<Run> runs;
};
/// Finished runs, oldest first; with `last`, only the newest that many. Only those within reach.
struct ListRuns {
    static constexpr std::string_view route = "GET /v1/runs";
    using Reply = Runs;
    std::optional<Timestamp> since;
    std::optional<int> last;
};

struct UsagePoint {
    Timestamp time = 0;
    DeviceLoad load;
};
/// Means over steps; a step with no sample has no point.
struct UsageSeries {
    DeviceId device{};
    std::string label;
    std::vector<UsagePoint> points;
};
struct Utilisation {
    Timestamp from = 0;
    Timestamp to = 0;
    double step_s = 0;
    std::vector<UsageSeries> series;
};
struct GetUtilisation {
    static constexpr std::string_view route = "GET /v1/utilisation";
    using Reply = Utilisation;
    double last_s = 3600;
    int points = 300;
};

/// `GET /v1/events` is a stream of server-sent events, each naming what to fetch again.
enum class Change { lab, runs, utilisation };
/// The stream is never silent for longer than this.
inline constexpr int event_pulse_seconds = 5;

} // namespace warproom::api
