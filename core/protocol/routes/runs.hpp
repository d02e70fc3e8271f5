#pragma once

#include "core/lab/needs.hpp"
#include "core/lab/records.hpp"
#include "core/protocol/routes/replies.hpp"
#include "core/protocol/ticket.hpp"

namespace warproom::api {

struct BuildTarget {
    DeviceKind kind = DeviceKind::cuda;
    std::vector<int> architectures; ///< of every GPU that the run might get
    std::string description;        ///< "pool lab-a (NVIDIA H100)", "gpu1/cpu (CPU device)"
    std::vector<Message> messages;  ///< as ListMessages gives them, so that a run need not ask
};
/// What to compile for. Refused as a run would be.
struct GetBuildTarget {
    static constexpr std::string_view route = "POST /v1/build-target";
    using Reply = BuildTarget;
    DevicePreference device = DevicePreference::automatic;
    std::optional<std::string> voucher;
    bool opencl = false;
};
/// Refused when it would have to wait for a slot.
struct StartRun {
    static constexpr std::string_view route = "POST /v1/runs";
    using Reply = Admission;
    std::string program;
    DevicePreference device = DevicePreference::automatic;
    std::optional<std::string> voucher;
    double age_s = 0; ///< how long the program has been running
};
/// A run has an admission, or has ended, or else waits.
struct Turn {
    RunId run{};
    std::optional<Admission> admission;
    std::optional<std::string> ended; ///< why it left the queue without a slot
    int place = 0;
    std::optional<double> wait_s;     ///< the likely rest
    std::optional<std::string> cause; ///< a sentence, when it waits for more than its turn
    /// With `admission`, for a run on several GPUs: the second and later, each a run of its own.
    std::vector<Admission> further;
};
/// Starts a run, or else queues it. Sent again with the same `key` it is the same run, and is answered when
/// that has its slot or after two seconds. A run that nobody asks after loses its place.
struct QueueRun {
    static constexpr std::string_view route = "POST /v1/queue";
    using Reply = Turn;
    std::string key;
    std::string program;
    DevicePreference device = DevicePreference::automatic;
    std::optional<std::string> voucher;
    double age_s = 0;
    bool exclusive = false;
    std::optional<std::string> exercise;
    bool on_server = false;
    int gpus = 1; ///< it gets them all at once
    std::optional<Needs> needs;
    std::optional<std::string> arguments; ///< a digest, which keeps the history of each input apart
    bool opencl = false;
    /// Of a program that has several, the best first. It may get any device that runs one of them.
    std::vector<DeviceKind> builds;
};
/// Queued or running; one's own, or one within reach. It is recorded as cancelled.
struct EndRun {
    static constexpr std::string_view route = "POST /v1/runs/{id}/end";
    using Reply = Done;
    RunId id{};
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
    std::optional<std::string> exercise;
};
struct Runs {
    std::vector<Run> runs;
    std::optional<RunId> next; ///< if there are older ones: the `before` that gives them
};
inline constexpr int most_runs_listed = 1000;
/// The newest finished runs within reach, oldest first: `last` of them, and at most `most_runs_listed`.
struct ListRuns {
    static constexpr std::string_view route = "GET /v1/runs";
    using Reply = Runs;
    std::optional<Timestamp> since;
    std::optional<int> last;
    std::optional<RunId> before;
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

} // namespace warproom::api
