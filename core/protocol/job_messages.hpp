#pragma once

// The messages of a job: between its client and its runner (`warproom-job`), and between that and the node.

#include "core/protocol/data_path.hpp"
#include "core/protocol/job.hpp"

namespace warproom::job {

/// Raised by any change to the messages between client and runner.
inline constexpr std::uint32_t protocol_version = 2;

/// Of a file, of input or of output. With its heading it fits a Socket's message.
inline constexpr std::size_t largest_part = 56 * 1024;

/// The first part of a file says all about it, and the others add to its content.
struct FilePart {
    File file;
    bool is_first = true;
};

// The client knocks with `is_job`. Then, in TLS, it is welcomed, and starts one build or step at a time.

/// Empty at the end. The next is not sent until this one has been taken.
struct Input {
    std::string text;
};
struct Interrupt {
    int signal = 0;
};
using Request = std::variant<FilePart, Build, Step, Input, Interrupt>;

/// In every version it is the first of News, and starts with its version.
struct Welcome {
    std::uint32_t version = protocol_version;
    DeviceDescription device;
};
/// Every second of a step.
struct Heartbeat {};
struct Printed {
    std::string text;
    bool is_error = false;
};
struct InputTaken {};
/// After the files that it returns.
struct StepEnded {
    RunReport report;
    std::vector<std::string> left_out;
    bool ends_job = false;
};
/// A Refusal is of a request, and ends the job. An EndRun is the node's, between two steps.
using News = std::variant<Welcome, Refusal, EndRun, Heartbeat, Printed, InputTaken, FilePart, StepEnded>;

// Between the node and the runner, on a Unix socket that is the runner's descriptor 3.

/// Of a step's processes together. Its folder and its /tmp each have `scratch_bytes`.
inline constexpr std::uint64_t most_step_bytes = std::uint64_t{4} << 30;
inline constexpr std::uint64_t scratch_bytes = std::uint64_t{1} << 30;
/// Where a sandbox has the job's folder.
inline constexpr const char* sandbox_folder = "/job";

struct Sandbox {
    std::vector<std::string> command;       ///< bubblewrap and its arguments, up to the program
    std::vector<std::string> gpu_arguments; ///< further ones, for a direct step
    std::string control_group;              ///< for each step to join; empty if there is none
};
/// Followed by the client's socket.
struct ServeJob {
    SecretKey run_key{};
    DeviceDescription device;
    std::optional<double> idle_s;
    int most_tasks = 0;             ///< processes and threads
    std::string toolkit;            ///< the CUDA Toolkit's folder; empty if the server has none
    std::optional<Sandbox> sandbox; ///< none on an unshared node
};
struct EndStep {
    EndRun why;
};
struct WorkerGiven {};
/// Each WantWorker gets one.
struct WorkerDone {
    RunReport report;
};
using Order = std::variant<ServeJob, EndRun, EndStep, WorkerGiven, WorkerDone>;

/// Followed by the socket of a program that has knocked, which the node answers. One worker at a time.
struct WantWorker {
    SecretKey key{};
    bool is_fresh = false;
    bool is_lane = false; ///< to the worker that the job has; this gets no WorkerDone
    bool is_opencl = false;
};
using Notice = std::variant<WantWorker, RunEnded>;

} // namespace warproom::job
