#pragma once

#include "core/lab/device_kind.hpp"
#include "core/lab/ids.hpp"
#include "core/lab/limits.hpp"
#include "core/lab/run_report.hpp"

#include <optional>
#include <string>
#include <vector>

namespace warproom {

enum class Role { admin, instructor, student };

struct Person {
    PersonId id{};
    std::string login;
    std::string name;
    Role role = Role::student;
};

/// A GPU server runs a node; a lab PC runs an agent.
enum class MachineKind { server, pc };

/// A PC's place on the seat map, counted from 0 at the front left.
struct Seat {
    std::string room;
    int row = 0;
    int column = 0;
};

struct Machine {
    MachineId id{};
    std::string name; ///< unique within its kind
    MachineKind kind = MachineKind::pc;
    std::string address;
    bool online = false;
    std::optional<Timestamp> last_seen;
    std::optional<std::string> seated; ///< the login last vouched for
    std::optional<Seat> seat;
    std::optional<std::string> offline_reason; ///< a sentence
    int failures_in_a_row = 0;                 ///< of the latest runs of the person who is seated
};

/// One reading of a device. A figure that the device does not give is empty.
struct DeviceLoad {
    std::optional<double> busy; ///< 0 to 1
    std::optional<std::uint64_t> memory_used_bytes;
    std::optional<double> temperature_c;
};

struct Device {
    DeviceId id{};
    MachineId machine{};
    std::string label; ///< unique: "server/gpu0", "server/cpu"
    DeviceDescription description;
    bool online = false;
    DeviceLoad load;
    int running = 0;
    int runs_at_once = 0;
    bool draining = false;
    std::optional<std::string> problem; ///< why its node refuses its runs
};

struct Pool {
    PoolId id{};
    std::string name;
    std::vector<DeviceId> devices;
    PoolRules rules;
};

/// In the lab's time zone.
struct WeeklyTime {
    int weekday = 1;     ///< 1 is Monday, 7 Sunday
    int from_minute = 0; ///< since midnight
    int to_minute = 0;   ///< later than `from_minute`; at most 1440
};

/// Exactly one of `person`, `machine` and `course` may use exactly one of `pool` and `device`.
struct Assignment {
    AssignmentId id{};
    std::optional<PersonId> person;
    std::optional<MachineId> machine;
    std::optional<PoolId> pool;
    std::optional<DeviceId> device;
    std::optional<CourseId> course;
    std::optional<std::string> section; ///< of the course; empty for all of it
    std::optional<WeeklyTime> weekly;   ///< empty for always
    bool active = true;                 ///< now
    /// Who gave it to the person or machine; empty when an admin did.
    std::optional<PersonId> instructor;
    std::optional<std::string> course_name;
};

/// Marking and measuring are the lab's own use of a device, whoever's name the run bears.
enum class Purpose { own, on_server, marking, measuring };

struct Run {
    RunId id{};
    std::string person;                 ///< login
    std::optional<std::string> machine; ///< empty when no agent vouched
    std::optional<std::string> device;  ///< label; empty when the program never used one
    std::string program;
    Timestamp started = 0;
    std::optional<RunReport> report; ///< empty while it runs
    std::optional<std::string> exercise;
    Purpose purpose = Purpose::own;
};

/// A run that is waiting for a slot.
struct QueuedRun {
    RunId id{};
    std::string person;
    std::optional<std::string> machine;
    std::string program;
    Timestamp since = 0;
    int place = 1;
    std::optional<double> wait_s; ///< the likely rest
};

struct RaisedHand {
    PersonId person{};
    std::optional<MachineId> machine;
    std::string note;
    Timestamp since = 0;
};

struct Message {
    std::int64_t id = 0; ///< a later one has a greater
    Timestamp time = 0;
    std::string from; ///< the sender's name
    std::string text;
};

} // namespace warproom
