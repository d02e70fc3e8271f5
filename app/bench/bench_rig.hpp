#pragma once

#include "app/bench/loopback_link.hpp"
#include "app/lab_access/lab_access.hpp"
#include "app/terminal/output.hpp"
#include "core/process/capture.hpp"
#include "core/process/parallel.hpp"

#include <atomic>
#include <functional>

namespace warproom::bench {

using Clock = std::chrono::steady_clock;

enum class Way { local, forwarded };

struct TimedRun {
    Captured captured;
    double seconds = 0; ///< the whole process
};

/// A figure that needs a local GPU is empty without one.
using Figure = std::optional<double>;

Figure median(std::vector<double> values);
Figure ratio(Figure numerator, Figure denominator);
/// `figure * scale` with that many decimals, or "-".
std::string format(Figure figure, int decimals, double scale = 1);
std::string verdict(std::optional<bool> is_met);

cli::JsonObject hardware_json(const std::string& device);
std::string hardware_text(const std::string& device);
/// LD_LIBRARY_PATH for a program that is to use NVIDIA's own runtime.
std::string local_libraries();
/// nvcc's, for that architecture's machine code.
std::string gencode_flag(int architecture);

double seconds_since(Clock::time_point start);
/// As `in_parallel`, on so few of the cores that one call does not slow another.
void on_spare_cores(std::size_t count, const std::function<void(std::size_t)>& work);

/// Runs the script in `warproom shell`, as the only student of a new lab behind a relay. Returns its status.
int run_behind_link(const LinkSettings& settings, const std::string& script);
/// Whether this process was started by that script.
bool is_behind_link();
/// As measured: that relay, or else loopback.
LoopbackLink link_in_use();
/// Empty unless there is both.
std::optional<cli::JsonObject> link_json(const std::optional<LinkSettings>& set,
                                         const std::optional<LoopbackLink>& measured);
std::string link_text(const LinkSettings& set, const LoopbackLink& measured);

/// Builds programs and runs each both ways, from inside `warproom shell`. While it lives, another process
/// keeps the local driver awake, which makes the local runs as fast as they can be.
class BenchRig {
public:
    BenchRig();
    BenchRig(const BenchRig&) = delete;
    BenchRig& operator=(const BenchRig&) = delete;
    ~BenchRig();

    /// Whether forwarded runs get a GPU.
    bool has_gpu() const { return target_.kind == DeviceKind::cuda; }
    /// Forwarded alone, when this machine has no GPU that could run the programs directly.
    const std::vector<Way>& ways() const { return ways_; }

    /// As a student would, with nvcc. Several threads may build at once.
    Path build(const Path& source, const std::vector<std::string>& flags = {});
    /// Forwarded runs cannot see this machine's GPUs.
    TimedRun run(Way way, const Path& program, const std::vector<std::string>& arguments = {});
    /// Throws Failure unless it succeeds.
    TimedRun run_probe(Way way, const std::string& mode, std::optional<std::size_t> bytes = {});
    /// The hub's record of the last forwarded run.
    RunReport last_report();

    cli::JsonObject hardware_json() const { return bench::hardware_json(target_.description); }
    std::string hardware_text() const { return bench::hardware_text(target_.description); }

private:
    Command command(Way way, const Path& program, const std::vector<std::string>& arguments) const;
    void wake_local_driver();

    LabAccess lab_;
    HubClient hub_;
    api::BuildTarget target_;
    Path folder_;
    std::atomic<int> built_ = 0;
    Path probe_;
    std::string local_libraries_;
    std::optional<Process> driver_keeper_;
    std::vector<Way> ways_{Way::forwarded};
    RunId last_run_{};
};

/// The bytes copied at which a forwarded program takes as long as a local one.
Figure find_break_even(BenchRig& rig, const LoopbackLink& link, int repeats);

} // namespace warproom::bench
