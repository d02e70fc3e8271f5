#pragma once

// The messages around a run's TLS connection, in the order in which they travel.

#include "core/lab/device_kind.hpp"
#include "core/lab/run_report.hpp"
#include "core/protocol/ticket.hpp"

#include <variant>
#include <vector>

namespace warproom {

/// Raised by any change to these messages or to the call table's existing entries.
inline constexpr std::uint32_t data_path_version = 5;

struct Refusal {
    std::string reason; ///< shown to the student as it is
};

// Between a program's libcudart and its launcher (`warproom run` or `shell`), on the Unix socket that
// this variable names. A leading '@' means the abstract namespace, and '&' a descriptor that is connected.
inline constexpr const char* launcher_variable = "WARPROOM_LAUNCHER";

struct AdmissionRequest {
    std::uint32_t version = data_path_version;
    std::string program;
    std::optional<DeviceKind> built_for; ///< empty when the program holds no kernel
    bool has_trace = false;              ///< the descriptor of its Trace (trace.hpp) follows
    DevicePreference device = DevicePreference::automatic; ///< the type of OpenCL device that it asked for
    bool only_asks = false; ///< whether there is such a device: it takes no slot, and any Admission means yes
    /// As in QueueRun. The Admission names one, and that build then asks again on the same connection.
    std::vector<DeviceKind> builds;
};
/// With `--gpus`, one of these for each device but the first comes before the Admission. A socket follows it,
/// on which the library asks for that device, and reports on it, in the same way.
struct FurtherDevice {};
inline constexpr int most_devices = 8;
using AdmissionReply = std::variant<Refusal, Admission, FurtherDevice>;
// Then the library sends a RunReport when the device faults or is lost, and one at exit. The last counts;
// one without an exit code, or none, followed by a closed socket means that the program crashed.

// Between the program and the node's port, in clear. After Admitted, the socket is the worker's, in TLS.
struct Knock {
    std::uint32_t version = data_path_version;
    std::string ticket;
    bool is_lane = false; ///< a further connection of a run that has been admitted, for large copies
    bool is_job = false;  ///< it brings a folder to be built and run on the server
};
/// Each way.
inline constexpr std::uint32_t most_lanes = 8;
/// Sent every second while no worker is ready.
struct StillWaiting {};
struct Admitted {
    double queue_s = 0;
};
using KnockReply = std::variant<Refusal, StillWaiting, Admitted>;

// Between the node and `warproom-worker DEVICE_KEY [--confined]`, on a Unix socket that is the worker's
// descriptor 3. The worker exits when that socket closes.
inline constexpr int worker_control_descriptor = 3;

struct ServeRun {
    RunId run{};
    SecretKey run_key{};
    std::uint64_t memory_bytes = 0; ///< its share of the device
};
/// The node passes a lane on before it admits it, so the worker gets lanes in the order of their knocks.
struct AddLane {};
/// The worker tells the program why, and exits.
struct EndRun {
    Outcome outcome = Outcome::cancelled;
    std::string reason;
};
/// From the node. The first two are followed by the program's socket.
using WorkerOrder = std::variant<ServeRun, AddLane, EndRun>;

/// At start, and again after each run that left the worker healthy and wiped. Otherwise it exits.
struct WorkerReady {
    std::uint64_t device_memory_bytes = 0; ///< what it holds while idle
    std::uint64_t serving_bytes = 0;       ///< and in a run, beside the run's share
};
struct RunEnded {
    RunReport report;
};
/// Twice a second during a run. Of the counts, only a change means anything.
struct Pulse {
    std::uint64_t calls = 0;
    bool is_busy = false;        ///< the device has work of this run
    std::uint64_t work_done = 0; ///< stands still while one kernel runs
};
/// A Refusal says why the worker could not start.
using WorkerNotice = std::variant<Refusal, WorkerReady, RunEnded, Pulse>;

} // namespace warproom
