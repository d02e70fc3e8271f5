#pragma once

// The hub's API. Each struct is one route's request; its fields are the JSON body, or for GET the query.
// `{id}` in a path is the field `id`.

#include "core/lab/records.hpp"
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
/// A student gets only their own person, assignments and runs.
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
};
/// Needs no token; a code works once.
struct SignIn {
    static constexpr std::string_view route = "POST /v1/sign-in";
    using Reply = SignedIn;
    std::string secret;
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
/// Finished runs, oldest first; with `last`, only the newest that many. A student gets only their own.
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
