// How soon `warproom run` starts a program whose source has not changed.

#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "core/home/installation.hpp"

#include <algorithm>
#include <sstream>

namespace warproom::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double target_s = 0.1;
constexpr int runs_per_repeat = 10;

/// It prints the system's steady clock as `main` begins, and once its first kernel has run. Its headers are
/// the usual ones, as the cache looks at each.
constexpr const char* source = R"(#include <chrono>
#include <iostream>
#include <vector>

__global__ void nothing() {}

int main() {
    const auto begun = std::chrono::steady_clock::now().time_since_epoch().count();
    nothing<<<1, 1>>>();
    const cudaError_t error = cudaDeviceSynchronize();
    std::cout << begun << ' ' << std::chrono::steady_clock::now().time_since_epoch().count() << '\n';
    return error == cudaSuccess ? 0 : 1;
}
)";

struct Milestone {
    const char* key;
    const char* words;
    std::vector<double> seconds;
};

/// From the moment that `warproom run` is started: to main, to the first kernel's end, and to its own exit.
std::array<double, 3> time_run(const Path& file) {
    const Clock::time_point started = Clock::now();
    const Captured run =
        run_and_capture({.program = installed_program("warproom"), .arguments = {"run", file}});
    const Clock::time_point ended = Clock::now();
    Clock::rep begun = 0;
    Clock::rep launched = 0;
    if (!run.status.succeeded() || !(std::istringstream(run.output) >> begun >> launched)) {
        throw Failure(Cause::internal,
                      "The benchmark's program " + run.status.describe() + ".\n" + run.errors);
    }
    const auto since_start = [&](Clock::duration moment) {
        return std::chrono::duration<double>(moment - started.time_since_epoch()).count();
    };
    return {since_start(Clock::duration(begun)), since_start(Clock::duration(launched)),
            since_start(ended.time_since_epoch())};
}

} // namespace

void bench_start(const Options& options) {
    const LabAccess lab = LabAccess::open(Home::current());
    const std::string device = lab.client().call(api::GetBuildTarget{.voucher = lab.voucher()}).description;
    const TemporaryFolder folder;
    const Path file = folder.path() / "start.cu";
    write_file(file, source);
    const double compiling_s = time_run(file).front();

    std::array<Milestone, 3> milestones{{{"main", "main begins"},
                                         {"first_kernel", "the first kernel has run"},
                                         {"exit", "`run` has returned"}}};
    const int runs = options.repeats * runs_per_repeat;
    for (int run = 0; run < runs; ++run) {
        const std::array<double, 3> seconds = time_run(file);
        for (std::size_t index = 0; index < milestones.size(); ++index) {
            milestones[index].seconds.push_back(seconds[index]);
        }
    }

    const bool is_met = median(milestones.front().seconds) < target_s;
    cli::JsonObject json;
    json.add("hardware", hardware_json(device)).add("runs", runs).add("compiling_s", compiling_s);
    std::vector<cli::Row> rows;
    for (const auto& [key, words, seconds] : milestones) {
        const double slowest = std::ranges::max(seconds);
        json.add(key, cli::JsonObject().add("median_s", median(seconds)).add("slowest_s", slowest));
        rows.push_back({words, format(median(seconds), 1, 1e3), format(slowest, 1, 1e3)});
    }
    if (options.json) {
        cli::print(json.add("target_s", target_s).add("met", is_met).text());
        return;
    }
    cli::print(hardware_text(device) + "\n");
    cli::print_table({"from the start of `warproom run`, until", "median ms", "slowest ms"}, rows, "");
    cli::print("\n" + std::to_string(runs) +
               " runs of an unchanged source; the first, which compiled, took " + format(compiling_s, 1) +
               " s. Target, main within 100 ms: " + verdict(is_met) + ".");
}

} // namespace warproom::bench
