#pragma once

#include "app/lab_access/lab_access.hpp"
#include "app/terminal/output.hpp"
#include "core/process/capture.hpp"

namespace warproom::bench {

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

    /// As a student would, with nvcc.
    Path build(const Path& source, const std::vector<std::string>& flags = {});
    /// Forwarded runs cannot see this machine's GPUs.
    TimedRun run(Way way, const Path& program, const std::vector<std::string>& arguments = {});
    /// Throws Failure unless it succeeds.
    TimedRun run_probe(Way way, const std::string& mode);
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
    int built_ = 0;
    Path probe_;
    std::string local_libraries_;
    std::optional<Process> driver_keeper_;
    std::vector<Way> ways_{Way::forwarded};
    RunId last_run_{};
};

} // namespace warproom::bench
