#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "app/bench/kept_runs.hpp"
#include "app/bench/same_results.hpp"

#include <algorithm>
#include <cmath>

namespace warproom::bench {
namespace {

constexpr double usable_share_of_link = 0.8;
constexpr double allowance_s = 0.030;

struct Result {
    std::string name;
    Figure local_s;
    Figure forwarded_s;
    Figure forwarding_s; ///< as the hub recorded it
    std::uint64_t bytes = 0;
    std::optional<bool> has_same_results;
    Figure bound_s;

    std::optional<bool> is_within_bound() const {
        return bound_s ? std::optional(*forwarded_s <= *bound_s) : std::nullopt;
    }
};

/// What a local program spends on starting and ending CUDA, beyond being a process.
Figure local_start_up(BenchRig& rig, int repeats) {
    std::vector<double> extra;
    for (int repeat = 0; repeat < repeats && rig.ways().front() == Way::local; ++repeat) {
        extra.push_back(rig.run_probe(Way::local, "start-up").seconds -
                        rig.run_probe(Way::local, "no-cuda").seconds);
    }
    return median(extra);
}

bool agrees(const std::string& name, const std::vector<TimedRun>& local, const Captured& forwarded) {
    std::vector<std::string> references;
    references.reserve(local.size());
    for (const TimedRun& run : local) {
        references.push_back(run.captured.output);
    }
    std::optional<std::string> difference = find_difference(references, forwarded.output);
    if (forwarded.status.shell_status() != local.front().captured.status.shell_status()) {
        difference = "it " + forwarded.status.describe() + ". " + forwarded.errors;
    }
    if (difference) {
        cli::say(name + " differs when forwarded: " + *difference);
    }
    return !difference;
}

/// Empty for one that never reached the lab, such as one that needs a call which Warproom lacks.
RunReport report_of(BenchRig& rig, const Captured& forwarded) {
    try {
        return rig.last_report();
    } catch (const Failure&) {
        if (forwarded.status.succeeded()) {
            throw;
        }
        return {};
    }
}

Figure median_seconds(const std::vector<TimedRun>& runs) {
    std::vector<double> seconds;
    std::ranges::transform(runs, std::back_inserter(seconds), &TimedRun::seconds);
    return median(seconds);
}

Result measure(BenchRig& rig, const ProgramChoice& choice, const Path& program, const Options& options) {
    Result result{.name = choice.file.string()};
    cli::say("timing " + result.name);
    const KeptRuns kept(options.local_runs, choice);
    std::vector<TimedRun> local = kept.read();
    const bool runs_locally = local.empty() && rig.ways().front() == Way::local;
    std::vector<TimedRun> forwarded;
    std::vector<double> forwarding;
    for (int repeat = 0; repeat < options.repeats; ++repeat) {
        if (runs_locally) {
            local.push_back(rig.run(Way::local, program));
        }
        forwarded.push_back(rig.run(Way::forwarded, program));
        const RunReport report = report_of(rig, forwarded.back().captured);
        result.bytes = report.bytes_in.value_or(0) + report.bytes_out.value_or(0);
        if (report.forwarding_s) {
            forwarding.push_back(*report.forwarding_s);
        }
    }
    if (runs_locally) {
        if (local.size() == 1) { // one could not show which lines vary by themselves
            local.push_back(rig.run(Way::local, program));
        }
        kept.write(local);
    }
    result.local_s = median_seconds(local);
    result.forwarded_s = median_seconds(forwarded);
    result.forwarding_s = median(forwarding);
    if (result.local_s) {
        result.has_same_results = std::ranges::all_of(
            forwarded, [&](const TimedRun& run) { return agrees(result.name, local, run.captured); });
    }
    return result;
}

struct Summary {
    std::optional<LinkSettings> relay;
    LoopbackLink link;
    Figure start_up_s;
    Figure break_even_bytes;
    Figure geometric_mean;
    Figure total_ratio;
};

void summarise(std::vector<Result>& results, Summary& summary) {
    if (!summary.start_up_s) {
        return;
    }
    double log_sum = 0;
    double local_total = 0;
    double forwarded_total = 0;
    for (Result& result : results) {
        const double own_s = std::max(*result.local_s - *summary.start_up_s, 0.0);
        const double link_s =
            static_cast<double>(result.bytes) / (usable_share_of_link * summary.link.bytes_per_second);
        result.bound_s = own_s + link_s + allowance_s;
        log_sum += std::log(*result.forwarded_s / *result.local_s);
        local_total += *result.local_s;
        forwarded_total += *result.forwarded_s;
    }
    summary.geometric_mean = std::exp(log_sum / static_cast<double>(results.size()));
    summary.total_ratio = forwarded_total / local_total;
}

void print_json(const BenchRig& rig, const std::vector<Result>& results, const Summary& summary,
                int repeats) {
    std::vector<cli::JsonObject> programs;
    programs.reserve(results.size());
    for (const Result& result : results) {
        programs.push_back(cli::JsonObject()
                               .add("program", result.name)
                               .add("local_s", result.local_s)
                               .add("forwarded_s", result.forwarded_s)
                               .add("ratio", ratio(result.forwarded_s, result.local_s))
                               .add("bytes", result.bytes)
                               .add("forwarding_s", result.forwarding_s)
                               .add("bound_s", result.bound_s)
                               .add("within_bound", result.is_within_bound())
                               .add("same_results", result.has_same_results));
    }
    cli::print(cli::JsonObject()
                   .add("hardware", rig.hardware_json())
                   .add("repeats", repeats)
                   .add("tcp_bytes_per_s", summary.link.bytes_per_second)
                   .add("link", link_json(summary.relay, summary.link))
                   .add("local_start_up_s", summary.start_up_s)
                   .add("break_even_bytes", summary.break_even_bytes)
                   .add("programs", programs)
                   .add("geometric_mean", summary.geometric_mean)
                   .add("total_ratio", summary.total_ratio)
                   .text());
}

void print_text(const BenchRig& rig, const std::vector<Result>& results, const Summary& summary,
                int repeats) {
    std::vector<cli::Row> rows;
    for (const Result& result : results) {
        const char* sameness = result.has_same_results.value_or(false) ? "same" : "DIFFER";
        rows.push_back({result.name, format(result.local_s, 0, 1e3), format(result.forwarded_s, 0, 1e3),
                        format(ratio(result.forwarded_s, result.local_s), 2),
                        format(static_cast<double>(result.bytes), 1, 1e-6),
                        format(result.forwarding_s, 0, 1e3), format(result.bound_s, 0, 1e3),
                        verdict(result.is_within_bound()), result.has_same_results ? sameness : "-"});
    }
    cli::print(rig.hardware_text());
    if (summary.relay) {
        cli::print(link_text(*summary.relay, summary.link));
        cli::print("Forwarding is faster up to " + format(summary.break_even_bytes, 0, 1e-6) + " MB copied.");
    }
    cli::print("Medians of " + std::to_string(repeats) +
               ". Plain TCP: " + format(summary.link.bytes_per_second, 2, 1e-9) +
               " GB/s. Local start-up: " + format(summary.start_up_s, 0, 1e3) + " ms.\n");
    cli::print_table({"program", "local ms", "forwarded ms", "ratio", "MB", "forwarding ms", "bound ms",
                      "bound", "results"},
                     rows, "");
    cli::print("\nForwarded / local: geometric mean " + format(summary.geometric_mean, 2) + ", total time " +
               format(summary.total_ratio, 2));
}

} // namespace

std::vector<ProgramChoice> course_programs(const Path& repository) {
    std::vector<ProgramChoice> programs{
        {"hw1/hello_solution.cu"},
        {"hw1/vector_add_solution.cu"},
        {"hw1/matrix_mul_solution.cu"},
        {"hw2/stencil_1d_solution.cu"},
        {"hw2/matrix_mul_shared_solution.cu"},
        {"hw4/matrix_sums_solution.cu"},
        {"hw5/matrix_sums_solution.cu"},
        {"hw5/reductions.cu"},
        {"hw5/max_reduction_solution.cu"},
        {"hw6/linked_list_solution.cu"},
        {"hw7/overlap_solution.cu", {"-DUSE_STREAMS"}},
        {"hw8/task1/task1_solution.cu"},
        {"hw8/task2/task2_solution.cu"},
        {"hw8/task3/task3_solution.cu"},
        {"hw9/task1_solution.cu"},
        {"hw9/task2_solution.cu", {"-rdc=true"}},
        {"hw10/streams_solution.cu", {"-DUSE_STREAMS"}},
        {"hw12/task1_solution.cu"},
        {"hw12/task2_solution.cu"},
        {"hw13/Solutions/axpy_stream_capture_solution.cu"},
        {"hw13/Solutions/axpy_cublas_solution.cu", {"-lcublas"}},
    };
    const bool is_top = std::filesystem::is_directory(repository / "exercises");
    for (ProgramChoice& program : programs) {
        program.file = ((is_top ? repository / "exercises" : repository) / program.file).lexically_normal();
        if (!std::filesystem::is_regular_file(program.file)) {
            throw std::invalid_argument(
                "--course takes a copy of olcf/cuda-training-series, but there is no " +
                program.file.string() + ".");
        }
    }
    return programs;
}

bool bench_programs(const std::vector<ProgramChoice>& choices, const Options& options) {
    BenchRig rig;
    std::vector<Path> programs(choices.size());
    on_spare_cores(choices.size(), [&](std::size_t index) {
        const auto& [file, flags] = choices[index];
        programs[index] =
            file.extension() == ".cu" ? rig.build(file, flags) : std::filesystem::absolute(file);
    });
    Summary summary{options.link, link_in_use(), local_start_up(rig, 3 * options.repeats)};
    if (options.link) {
        summary.break_even_bytes = find_break_even(rig, summary.link, options.repeats);
    }
    std::vector<Result> results;
    results.reserve(choices.size());
    for (std::size_t index = 0; index < choices.size(); ++index) {
        results.push_back(measure(rig, choices[index], programs[index], options));
    }
    summarise(results, summary);
    (options.json ? print_json : print_text)(rig, results, summary, options.repeats);
    return std::ranges::all_of(results,
                               [](const Result& result) { return result.has_same_results.value_or(true); });
}

} // namespace warproom::bench
