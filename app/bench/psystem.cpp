#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "core/home/installation.hpp"

#include <algorithm>

namespace warproom::bench {
namespace {

/// A CPU engine's runs end early once they have taken this long.
constexpr std::chrono::seconds enough_cpu_time{5};

/// One engine's runs of one model.
class Timings {
public:
    explicit Timings(std::string& outcome) : outcome_(outcome) {}

    void add(const TimedRun& timed) {
        const Captured& run = timed.captured;
        if (!run.status.succeeded()) {
            throw Failure(Cause::bad_input, "A simulation " + run.status.describe() + ":\n" + run.errors);
        }
        // Steps, membranes and environment stand before the device's name.
        const std::string outcome = run.output.substr(0, run.output.find(", \"device\": \""));
        if (!outcome_.empty() && outcome != outcome_) {
            throw Failure(Cause::internal,
                          "Two runs differ. Please report this:\n" + outcome_ + "\n" + outcome);
        }
        outcome_ = outcome;
        const auto figure = [&](const std::string& key) {
            return std::stod(run.output.substr(run.output.rfind('"' + key + "\": ") + key.size() + 4));
        };
        reading.push_back(figure("read_s"));
        simulating.push_back(figure("simulation_s"));
        with_set_up.push_back(figure("set_up_s") + figure("simulation_s"));
        whole_process.push_back(timed.seconds);
    }

    std::vector<double> reading;
    std::vector<double> simulating;
    std::vector<double> with_set_up;
    std::vector<double> whole_process;

private:
    std::string& outcome_;
};

struct Measured {
    std::string outcome;
    Timings one_thread{outcome};
    Timings all_threads{outcome};
    Timings local{outcome};
    Timings forwarded{outcome};
};

Figure pcuda_seconds(const ProgramChoice& model) {
    constexpr std::string_view option = "--pcuda=";
    Figure seconds;
    for (const std::string& flag : model.flags) {
        char* end = nullptr;
        seconds = flag.starts_with(option) ? std::strtod(flag.c_str() + option.size(), &end) : 0;
        if (!(*seconds > 0) || *end != '\0') {
            throw std::invalid_argument("A model takes only --pcuda=SECONDS, not '" + flag + "'.");
        }
    }
    return seconds;
}

void measure(BenchRig& rig, const Path& model, int repeats, Measured& measured) {
    const std::vector<std::string> arguments{model.extension() == ".cnf" ? "sat" : "run", model, "--json"};
    for (Timings* timings : {&measured.one_thread, &measured.all_threads}) {
        Command command{.program = installed_program("warproom-psystem"), .arguments = arguments};
        command.arguments.emplace_back("--device=cpu");
        if (timings == &measured.one_thread) {
            command.arguments.emplace_back("--threads=1");
        }
        const auto start = std::chrono::steady_clock::now();
        for (int repeat = 0; repeat < repeats && std::chrono::steady_clock::now() - start < enough_cpu_time;
             ++repeat) {
            timings->add({run_and_capture(command)});
        }
    }
    for (int repeat = 0; repeat < repeats && rig.has_gpu(); ++repeat) {
        for (const Way way : rig.ways()) {
            Timings& timings = way == Way::local ? measured.local : measured.forwarded;
            timings.add(rig.run(way, library_folder() / "programs" / "psystem", arguments));
        }
    }
}

} // namespace

void bench_psystem(std::vector<ProgramChoice> models, const Options& options) {
    if (models.empty()) {
        models.push_back({shared_data_folder() / "psystem" / "queens.cnf"});
    }
    std::ranges::for_each(models, pcuda_seconds);
    BenchRig rig;
    std::vector<cli::JsonObject> objects;
    std::vector<cli::Row> rows;
    for (const ProgramChoice& model : models) {
        Measured measured;
        measure(rig, model.file, options.repeats, measured);
        const Figure pcuda = pcuda_seconds(model);
        const Figure cpu = median(measured.one_thread.with_set_up);
        const Figure cuda = median(measured.forwarded.with_set_up);
        cli::JsonObject& object = objects.emplace_back().add("model", model.file.filename().string());
        const auto time = [&](const char* key, const char* name, Figure seconds) {
            object.add(key, seconds);
            rows.push_back(
                {model.file.stem(), name, format(seconds, 2, 1e3) + (seconds ? " ms" : ""), "", ""});
        };
        const auto compare = [&](const char* key, const char* name, Figure figure, const char* target,
                                 std::optional<bool> is_met) {
            object.add(key, figure);
            rows.push_back({model.file.stem(), name, format(figure, figure > 100 ? 0 : 2), target,
                            figure && is_met ? verdict(is_met) : ""});
        };
        time("read_s", "reading", median(measured.one_thread.reading));
        time("pcuda_s", "PCUDA -f, as given", pcuda);
        time("cpu_one_thread_s", "CPU engine, one thread", cpu);
        time("cpu_all_threads_s", "CPU engine, all threads", median(measured.all_threads.with_set_up));
        time("local_s", "CUDA engine, local", median(measured.local.with_set_up));
        time("forwarded_s", "CUDA engine, forwarded", cuda);
        compare("pcuda_over_cuda", "PCUDA / forwarded", ratio(pcuda, cuda), "at least 1000",
                ratio(pcuda, cuda) >= 1000);
        compare("cpu_over_cuda", "one thread / forwarded", ratio(cpu, cuda), "", std::nullopt);
        compare("pcuda_over_cpu", "PCUDA / one thread", ratio(pcuda, cpu), "at least 2",
                ratio(pcuda, cpu) >= 2);
        const auto overhead = [&](const char* key, const char* name, std::vector<double> Timings::* span) {
            const Figure figure = ratio(median(measured.forwarded.*span), median(measured.local.*span));
            compare(key, name, figure, "at most 1.05", figure <= 1.05);
        };
        overhead("forwarded_over_local", "forwarded / local: simulating", &Timings::simulating);
        overhead("forwarded_over_local_with_set_up", "  with setting up", &Timings::with_set_up);
        overhead("forwarded_over_local_whole_process", "  whole process", &Timings::whole_process);
    }
    if (options.json) {
        cli::print(cli::JsonObject()
                       .add("hardware", rig.hardware_json())
                       .add("repeats", options.repeats)
                       .add("models", objects)
                       .text());
        return;
    }
    cli::print(rig.hardware_text() + "\nMedians of up to " + std::to_string(options.repeats) +
               ". An engine's time includes its setting up.\n");
    cli::print_table({"model", "measure", "figure", "target", ""}, rows, "");
}

} // namespace warproom::bench
