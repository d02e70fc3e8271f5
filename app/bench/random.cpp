#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "core/home/installation.hpp"

#include <warproom/random_fill.hpp>

#if __has_include(<Random123/philox.h>)
#define HAS_RANDOM123
#include <Random123/philox.h>
#endif

#include <sstream>

namespace warproom::bench {
namespace {

using Timings = std::map<std::string, std::vector<double>>;

constexpr std::size_t host_floats = 1 << 22;

struct Comparison {
    const char* name;
    const char* baseline;
    double values;
    double least_ratio;
};

constexpr Comparison comparisons[]{
    {"philox_uniform", "memset", 1 << 28, 0.95},
    {"philox_uniform", "curand_philox_uniform", 1 << 28, 1.0},
    {"philox_uniform", "curand_dynamic_philox_uniform", 1 << 28, 1.0},
    {"philox_normal", "curand_philox_normal", 1 << 28, 1.1},
    {"philox_normal", "curand_dynamic_philox_normal", 1 << 28, 1.1},
    {"mrg32k3a_uniform", "curand_mrg32k3a_uniform", 1 << 28, 1.3},
    {"mrg32k3a_uniform", "curand_dynamic_mrg32k3a_uniform", 1 << 28, 1.3},
    {"mrg32k3a_substreams", "curand_init", 1 << 20, 10},
    {"cpu_philox_uniform", "random123_philox_uniform", host_floats, 3},
};

/// Inside `warproom shell`, the first folder holds the forwarder.
std::string libraries_without_forwarder() {
    const char* inherited = std::getenv("LD_LIBRARY_PATH");
    std::istringstream folders(inherited != nullptr ? inherited : "");
    std::string kept;
    for (std::string folder; std::getline(folders, folder, ':');) {
        kept += Path(folder) == library_folder() ? "" : (kept.empty() ? "" : ":") + folder;
    }
    return kept;
}

/// On this machine's own GPU, whose name it returns. Empty if there is none.
std::optional<std::string> time_gpu(Timings& timings, int repeats) {
    const Captured probe =
        run_and_capture({.program = library_folder() / "programs" / "random-probe",
                         .arguments = {std::to_string(repeats)},
                         .environment = {{"LD_LIBRARY_PATH", libraries_without_forwarder()}}});
    if (!probe.status.succeeded()) {
        throw Failure(Cause::internal, "The GPU could not be measured. " + probe.errors);
    }
    std::istringstream lines(probe.output);
    std::string gpu;
    if (!std::getline(lines, gpu)) {
        cli::say("this machine has no GPU of its own, so only its processor is measured");
        return std::nullopt;
    }
    double seconds = 0;
    for (std::string name; lines >> name >> seconds;) {
        timings[name].push_back(seconds);
    }
    if (!timings.contains("curand_philox_uniform")) {
        cli::say("cuRAND is missing. To compare with it, install it and build Warproom again");
    }
    return gpu;
}

void time_processor(Timings& timings, int repeats) {
    std::vector<float> ours(host_floats);
    std::vector<float> theirs(host_floats);
    const auto measure = [&](const char* name, const auto& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        timings[name].push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    };
    for (std::uint32_t seed = 0; std::cmp_less(seed, repeats); ++seed) {
        random::Philox generator(seed);
        measure("cpu_philox_uniform", [&] {
            fill_on_host(ours.data(), ours.size(), generator, random::Uniform{}, {.threads = 1});
        });
#ifdef HAS_RANDOM123
        measure("random123_philox_uniform", [&, out = theirs.data()] {
            for (std::uint32_t block = 0; block < host_floats / 4; ++block) {
                const philox4x32_ctr_t words =
                    philox4x32(philox4x32_ctr_t{{block}}, philox4x32_key_t{{seed}});
                for (unsigned at = 0; at < 4; ++at) {
                    out[4 * block + at] = wr_uniform_float(words.v[at]);
                }
            }
        });
        if (ours != theirs) {
            throw Failure(Cause::internal, "Warproom's Philox and Random123's differ. Please report this.");
        }
#endif
    }
}

} // namespace

void bench_random(const Options& options) {
    Timings timings;
    const std::optional<std::string> gpu = time_gpu(timings, options.repeats);
    time_processor(timings, options.repeats);
    const std::string vectors =
        std::array{"none", "AVX2", "AVX-512"}.at(static_cast<std::size_t>(random::best_vectors()));

    std::vector<cli::JsonObject> objects;
    std::vector<cli::Row> rows;
    for (const Comparison& each : comparisons) {
        const Figure ours = median(timings[each.name]);
        const Figure theirs = median(timings[each.baseline]);
        const Figure speed = ratio(theirs, ours);
        const auto is_met = speed ? std::optional(*speed >= each.least_ratio) : std::nullopt;
        objects.push_back(cli::JsonObject()
                              .add("name", std::string(each.name))
                              .add("baseline", std::string(each.baseline))
                              .add("values", static_cast<std::uint64_t>(each.values))
                              .add("seconds", ours)
                              .add("baseline_seconds", theirs)
                              .add("ratio", speed)
                              .add("least", each.least_ratio)
                              .add("met", is_met));
        rows.push_back({each.name, format(ratio(each.values, ours), 2, 1e-9), each.baseline,
                        format(ratio(each.values, theirs), 2, 1e-9), format(speed, 2),
                        "at least " + format(each.least_ratio, 2), verdict(is_met)});
    }
    if (options.json) {
        cli::print(cli::JsonObject()
                       .add("hardware", cli::JsonObject().add("gpu", gpu).add("vectors", vectors))
                       .add("repeats", options.repeats)
                       .add("measures", objects)
                       .text());
        return;
    }
    cli::print("GPU: " + gpu.value_or("none") + ". Vector instructions: " + vectors + ". Medians of " +
               std::to_string(options.repeats) + ", in 10^9 values a second.\n");
    cli::print_table({"measure", "rate", "baseline", "rate", "ratio", "target", ""}, rows, "");
}

} // namespace warproom::bench
