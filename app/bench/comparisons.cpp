#include "app/bench/comparisons.hpp"

#include "core/home/installation.hpp"

#include <sstream>

namespace warproom::bench {
namespace {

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

} // namespace

void read_timings(std::istream& lines, Timings& timings) {
    double seconds = 0;
    for (std::string name; lines >> name >> seconds;) {
        timings[name].push_back(seconds);
    }
}

std::optional<std::string> time_own_gpu(const std::string& probe, Timings& timings, int repeats) {
    const Captured run =
        run_and_capture({.program = library_folder() / "programs" / probe,
                         .arguments = {std::to_string(repeats)},
                         .environment = {{"LD_LIBRARY_PATH", libraries_without_forwarder()}}});
    if (!run.status.succeeded()) {
        throw Failure(Cause::internal, "The GPU could not be measured. " + run.errors);
    }
    std::istringstream lines(run.output);
    std::string gpu;
    if (!std::getline(lines, gpu)) {
        cli::say("this machine has no GPU of its own, so what needs one is not measured");
        return std::nullopt;
    }
    read_timings(lines, timings);
    return gpu;
}

void print_comparisons(std::span<const Comparison> comparisons, Timings& timings, const Options& options,
                       const std::string& heading, const cli::JsonObject& hardware) {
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
        rows.push_back({each.name, format(ratio(each.values, ours), 3, 1e-9), each.baseline,
                        format(ratio(each.values, theirs), 3, 1e-9), format(speed, 2),
                        "at least " + format(each.least_ratio, 2), verdict(is_met)});
    }
    if (options.json) {
        cli::print(cli::JsonObject()
                       .add("hardware", hardware)
                       .add("repeats", options.repeats)
                       .add("measures", objects)
                       .text());
        return;
    }
    cli::print(heading + " Medians of " + std::to_string(options.repeats) + ", in 10^9 values a second.\n");
    cli::print_table({"measure", "rate", "baseline", "rate", "ratio", "target", ""}, rows, "");
}

} // namespace warproom::bench
