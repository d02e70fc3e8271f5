#include "app/bench/comparisons.hpp"
#include "app/cli/open_lab.hpp"
#include "core/home/installation.hpp"
#include "core/protocol/placement/routes.hpp"
#include "gpu/workloads/compute/lab_engine.hpp"
#include "gpu/workloads/compute/service.hpp"

#include <sstream>

namespace warproom::bench {
namespace {

constexpr int keys = 1 << 24;
/// They compile kernels and Java, open lanes and touch memory for the first time.
constexpr int uncounted = 3;

constexpr Comparison comparisons[]{
    {"bitonic_2^20", "cub_radix_2^20", 1 << 20, 1 / 2.0},
    {"bitonic_2^24", "cub_radix_2^24", keys, 1 / 5.0},
    {"sgemm_4096", "cublas_sgemm_4096", 2.0 * 4096 * 4096 * 4096, 0.8},
    {"java", "cpp", keys, 1 / 1.1},
    {"java", "java_parallel_sort", keys, 2},
    {"java", "cpp_through_child", keys, 1 / 1.1},
};

void add_counted(std::vector<double>& counted, const std::vector<double>& all) {
    counted.insert(counted.end(), all.begin() + uncounted, all.end());
}

void time_sorts(Command command, Timings& timings, int repeats) {
    command.arguments.insert(command.arguments.end(),
                             {std::to_string(keys), std::to_string(uncounted + repeats)});
    const Captured run = run_and_capture(command);
    if (!run.status.succeeded()) {
        throw Failure(Cause::internal, "The sort could not be timed. " + run.errors);
    }
    std::istringstream lines(run.output);
    Timings all;
    read_timings(lines, all);
    for (const auto& [name, seconds] : all) {
        add_counted(timings[name], seconds);
    }
}

/// As Java does it, a child holds the run. So this tells the cost of the child from the cost of Java.
void time_sorts_through_child(const std::string& label, Timings& timings, int repeats) {
    compute::Device device(
        compute::open_engine({.device = label, .warproom = installed_program("warproom")}));
    add_counted(timings["cpp_through_child"],
                compute::time_sorts(std::move(device), keys, uncounted + repeats));
}

/// On the first of the person's devices, which is a GPU if they have one. Returns its description.
std::optional<std::string> time_java(Timings& timings, int repeats) {
    const Path times = shared_data_folder() / "bench" / "sort-times.jar";
    if (!std::filesystem::exists(times) || !find_program("java")) {
        cli::say(
            "Java is not measured. That needs 'java' in PATH, and a Warproom built with its Java library");
        return std::nullopt;
    }
    const LabAccess lab = cli::open_lab();
    const auto devices = lab.client().call(api::ListOwnDevices{lab.voucher()}).devices;
    if (devices.empty()) {
        throw Failure(Cause::no_device,
                      "Your pool has no device at the moment. Run a program first, to have it borrow one.");
    }
    const api::OwnDevice& device = devices.front();
    const Path jar = shared_data_folder() / "java" / "warproom.jar";
    // In turns, so that a change in the machine's load meets both.
    for (int round = 0; round < 2; ++round) {
        time_sorts({.program = installed_program("warproom"),
                    .arguments = {"kernels", "serve", "--device", device.label, "--"}},
                   timings, repeats);
        time_sorts({.program = "java",
                    .arguments = {"-cp", jar.string() + ":" + times.string(), "SortTimes", device.label}},
                   timings, repeats);
        time_sorts_through_child(device.label, timings, repeats);
    }
    return device.label + " (" + device.name + ")";
}

} // namespace

void bench_kernels(const Options& options) {
    Timings timings;
    const std::optional<std::string> gpu = time_own_gpu("kernels-probe", timings, options.repeats);
    if (gpu && !timings.contains("cublas_sgemm_4096")) {
        cli::say("cuBLAS is missing. To compare with it, install it and build Warproom again");
    }
    const std::optional<std::string> device = time_java(timings, options.repeats);
    const auto link = options.link ? std::optional(link_in_use()) : std::nullopt;
    print_comparisons(comparisons, timings, options,
                      (link ? link_text(*options.link, *link) + "\n" : "") + "GPU: " + gpu.value_or("none") +
                          ". Java and C++ on: " + device.value_or("nothing") + ", from " +
                          std::to_string(usable_cores()) +
                          " cores. A value is a key, or a floating-point operation.",
                      cli::JsonObject()
                          .add("gpu", gpu)
                          .add("device", device)
                          .add("cores", usable_cores())
                          .add("link", link_json(options.link, link)));
}

} // namespace warproom::bench
