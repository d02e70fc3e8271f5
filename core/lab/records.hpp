#pragma once

#include "core/lab/device_kind.hpp"
#include "core/lab/ids.hpp"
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

struct Machine {
    MachineId id{};
    std::string name; ///< unique within its kind
    MachineKind kind = MachineKind::pc;
    std::string address;
    bool online = false;
    std::optional<Timestamp> last_seen;
    std::optional<std::string> seated; ///< the login last vouched for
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
};

struct Pool {
    PoolId id{};
    std::string name;
    std::vector<DeviceId> devices;
};

/// Exactly one of `person` and `machine` may use exactly one of `pool` and `device`.
struct Assignment {
    AssignmentId id{};
    std::optional<PersonId> person;
    std::optional<MachineId> machine;
    std::optional<PoolId> pool;
    std::optional<DeviceId> device;
};

struct Run {
    RunId id{};
    std::string person;                 ///< login
    std::optional<std::string> machine; ///< empty when no agent vouched
    std::optional<std::string> device;  ///< label; empty when the program never used one
    std::string program;
    Timestamp started = 0;
    std::optional<RunReport> report; ///< empty while it runs
};

} // namespace warproom
