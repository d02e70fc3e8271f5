// Whether the spans that a program times with events stay true: with copies in them, and beside neighbours.

#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "app/bench/private_lab.hpp"
#include "core/home/installation.hpp"

#include <algorithm>
#include <sstream>
#include <thread>

namespace warproom::bench {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;
using Spans = std::map<std::string, std::vector<double>>;

constexpr int neighbours = 10;

struct Row {
    std::string name;
    Figure local_s;
    Figure forwarded_s;
    double tolerance = 0;
    std::size_t spans = 0;
    Figure share_within; ///< where the target is for single spans, and not for their median
    Figure local_share_within;

    bool is_met() const {
        return share_within ? *share_within >= 0.95 : std::abs(*forwarded_s / *local_s - 1) <= tolerance;
    }
};

std::string student(int number) {
    return "student" + std::to_string(number);
}

Captured succeed(const Command& command) {
    Captured captured = run_and_capture(command);
    if (!captured.status.succeeded()) {
        throw Failure(Cause::internal, "A program of the benchmark failed: " + captured.errors);
    }
    return captured;
}

void add_spans(Spans& spans, const Command& command) {
    std::istringstream lines(succeed(command).output);
    double seconds = 0;
    for (std::string name; lines >> name >> seconds;) {
        spans[name].push_back(seconds);
    }
}

double share_near(double truth, const std::vector<double>& spans) {
    const auto near =
        std::ranges::count_if(spans, [truth](double span) { return std::abs(span / truth - 1) <= 0.1; });
    return static_cast<double>(near) / static_cast<double>(spans.size());
}

class Timings {
public:
    explicit Timings(const std::vector<ProgramChoice>& programs) {
        lab_.start_node({"--device", "gpu", "--warm-budget", "6GiB"});
        device_ = lab_.admin().call(api::GetLab{}).devices.at(0);
        const Pool pool = lab_.admin().call(
            api::SavePool{"timings", {device_.id}, PoolRules{.runs_at_once = neighbours + 1}});
        for (int number = 0; number <= neighbours; ++number) {
            lab_.admin().call(api::Assign{.person = lab_.add_student(student(number)).id, .pool = pool.id});
        }
        std::vector<ProgramChoice> all{{shared_data_folder() / "bench" / "timings.cu", {"-O2"}}};
        all.insert(all.end(), programs.begin(), programs.end());
        built_.resize(all.size());
        in_parallel(all.size(), std::thread::hardware_concurrency(),
                    [&](std::size_t index) { built_[index] = build(all[index], index); });
        for (int seen = -1; std::exchange(seen, lab_.count_workers()) != lab_.count_workers();) {
            std::this_thread::sleep_for(1s);
        }
    }

    const Device& device() const { return device_; }

    std::vector<Row> with_copies(int repeats) const {
        Spans local;
        Spans forwarded;
        for (const char* mebibytes : {"4", "64"}) {
            const Words arguments{"copies", mebibytes, "500", std::to_string(2 * repeats + 1)};
            add_spans(local, locally(arguments));
            add_spans(forwarded, through_lab(0, built_.front(), arguments));
        }
        std::vector<Row> rows;
        for (const auto& [name, spans] : local) {
            rows.push_back({name, median(spans), median(forwarded[name]), 0.25, forwarded[name].size()});
        }
        return rows;
    }

    std::vector<Row> beside_neighbours(int repeats) const {
        Spans local;
        Spans forwarded;
        add_spans(local, locally({"kernels", std::to_string(repeats)}));
        {
            std::vector<std::jthread> others;
            for (int number = 1; number <= neighbours; ++number) {
                others.emplace_back(
                    [this, number](const std::stop_token& stop) { keep_running(number, stop); });
            }
            std::this_thread::sleep_for(1s);
            add_spans(forwarded, through_lab(0, built_.front(), {"kernels", std::to_string(5 * repeats)}));
            std::ranges::for_each(others, &std::jthread::request_stop);
        }
        std::vector<Row> rows;
        for (const auto& [name, spans] : forwarded) {
            const double truth = *median(local[name]);
            rows.push_back({name + "_beside_10", truth, median(spans), 0.1, spans.size(),
                            share_near(truth, spans), share_near(truth, local[name])});
        }
        return rows;
    }

    int neighbours_runs() const { return neighbours_runs_; }

private:
    Path build(const ProgramChoice& choice, std::size_t index) const {
        if (choice.file.extension() != ".cu") {
            return std::filesystem::absolute(choice.file);
        }
        Path program = lab_.folder() / ("program" + std::to_string(index));
        Command nvcc{.program = "nvcc",
                     .arguments = {choice.file, "-o", program, "-cudart", "shared",
                                   gencode_flag(device_.description.architecture)}};
        nvcc.arguments.insert(nvcc.arguments.end(), choice.flags.begin(), choice.flags.end());
        succeed(nvcc);
        return program;
    }

    Command locally(Words arguments) const {
        return {.program = built_.front(),
                .arguments = std::move(arguments),
                .environment = {{"LD_LIBRARY_PATH", local_libraries()}}};
    }

    Command through_lab(int number, const Path& program, Words arguments) const {
        arguments.insert(arguments.begin(), {"run", program, "--"});
        return lab_.command_of(student(number), std::move(arguments));
    }

    void keep_running(int number, const std::stop_token& stop) const {
        for (std::size_t turn = 2 * static_cast<std::size_t>(number); !stop.stop_requested(); ++turn) {
            const Path& program = built_[1 + turn % (built_.size() - 1)];
            neighbours_runs_ += run_and_capture(through_lab(number, program, {})).status.succeeded() ? 1 : 0;
        }
    }

    PrivateLab lab_;
    Device device_;
    std::vector<Path> built_; ///< the probe first
    mutable std::atomic<int> neighbours_runs_ = 0;
};

} // namespace

void bench_timings(const std::vector<ProgramChoice>& programs, const Options& options) {
    const Timings timings(programs);
    std::vector<Row> rows = timings.with_copies(options.repeats);
    if (!programs.empty()) {
        std::ranges::move(timings.beside_neighbours(options.repeats), std::back_inserter(rows));
    }
    std::vector<cli::JsonObject> objects;
    std::vector<cli::Row> lines;
    for (const Row& row : rows) {
        objects.push_back(cli::JsonObject()
                              .add("name", row.name)
                              .add("local", row.local_s)
                              .add("forwarded", row.forwarded_s)
                              .add("spans", std::uint64_t{row.spans})
                              .add("share_within", row.share_within)
                              .add("local_share_within", row.local_share_within)
                              .add("met", row.is_met()));
        lines.push_back({row.name, std::to_string(row.spans), format(row.local_s, 3, 1e3),
                         format(row.forwarded_s, 3, 1e3), format(ratio(row.forwarded_s, row.local_s), 2),
                         row.share_within ? format(row.share_within, 1, 100) + "% within 10% (local " +
                                                format(row.local_share_within, 1, 100) + "%); target 95%"
                                          : "within 25%",
                         verdict(row.is_met())});
    }
    const std::string& device = timings.device().description.name;
    if (options.json) {
        cli::print(cli::JsonObject()
                       .add("hardware", hardware_json(device))
                       .add("neighbours_runs", timings.neighbours_runs())
                       .add("spans", objects)
                       .text());
        return;
    }
    cli::print(hardware_text(device) + "\nThe neighbours finished " +
               std::to_string(timings.neighbours_runs()) + " runs.\n");
    cli::print_table({"span", "count", "local ms", "forwarded ms", "ratio", "target", ""}, lines, "");
}

} // namespace warproom::bench
