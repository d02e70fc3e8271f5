#pragma once

// A job is a run whose programs execute on the node: files go there, and steps are run on them in a sandbox.

#include "core/lab/device_kind.hpp"
#include "core/lab/run_report.hpp"

#include <vector>

namespace warproom::job {

/// Of a job's folder, and of what one step adds to it.
inline constexpr std::uint64_t most_folder_bytes = std::uint64_t{256} << 20;
inline constexpr std::size_t most_files = 5000;

struct File {
    std::string path; ///< relative, with no "..", "." or empty part
    std::string content;
    bool is_executable = false;
    std::int64_t modified_s = 1'000'000'000; ///< since 1970, for make

    bool operator==(const File&) const = default;
};

/// Where a build leaves its program unless it is told otherwise. Relative to the build's folder.
inline constexpr const char* built_program = ".built/program";

/// Compiles for the job's device, as `warproom run` does. The program then serves either Way.
struct Build {
    std::vector<std::string> sources;
    std::vector<std::string> flags; ///< nvcc's, as `warproom run` takes them
    std::string program = built_program;
    std::string folder;   ///< in which the compiler runs; empty for the job's own
    bool checked = false; ///< with the CPU device's checks, or on a GPU with line numbers
    double time_limit_s = 180;
};

enum class Way {
    forwarded, ///< the sandbox has no GPU, and the program talks to a worker of the node, which measures it
    direct,    ///< NVIDIA's runtime on the GPU itself. Not on the CPU device
};

struct Variable {
    std::string name;
    std::string value;
};

/// One command, in a new sandbox that holds a copy of the job's folder. It leaves nothing for the next step.
struct Step {
    /// A first word with no '/' is a tool of the server. One that the server lacks is a failure of the lab.
    std::vector<std::string> command;
    Way way = Way::forwarded;
    /// The wait for a worker does not count. The ticket's limit on the whole run holds too.
    std::optional<double> time_limit_s;
    std::uint64_t most_output = std::uint64_t{16} << 20; ///< stdout and stderr together; more ends the step
    /// A worker that has served nobody, and is destroyed afterwards. Otherwise the person's own, as in any
    /// run.
    bool has_fresh_worker = true;
    bool returns_files = false;
    std::string folder; ///< to start in; empty for the job's own
    std::vector<Variable> environment;
    bool input_is_terminal = false;
    bool output_is_terminal = false;
};

struct StepResult {
    /// Seen from outside the program, which can set only its exit code and `forwarding_s`.
    /// - `outcome` is `lab_failure` only when the lab failed. A build that is refused, hangs or takes too
    /// much
    ///   memory is a `compile_error`. Too much output is `failed`.
    /// - `detail` is a sentence, unless the program exited by itself.
    /// - `wall_s` is the whole process, from its start to its exit, less `queue_s`, its wait for a worker.
    /// - `gpu_s` and the counts are the workers'. They are empty for a direct step, and if no device was
    /// used.
    RunReport report;
    std::string output;
    std::string errors;
    std::vector<File> files;           ///< new or changed, if the step returns files
    std::vector<std::string> left_out; ///< of those, as "PATH (why)"
};

} // namespace warproom::job
