#include "app/psystem/tasks.hpp"

#include "app/cli/exit_status.hpp"
#include "app/psystem/report.hpp"
#include "core/formats/text_encoding.hpp"
#include "gpu/workloads/psystem/readers/plingua.hpp"
#include "gpu/workloads/psystem/sat_family.hpp"

#include <chrono>
#include <cstdio>
#include <utility>

namespace warproom::psystem {
namespace {

constexpr std::uint64_t default_max_steps = 100'000;
constexpr std::size_t largest_file = std::size_t{64} << 20U;

class Stopwatch {
public:
    /// Seconds since the last call.
    double lap() {
        const auto now = std::chrono::steady_clock::now();
        return std::chrono::duration<double>(now - std::exchange(start_, now)).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

std::string read_text(const std::string& name) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(name.c_str(), "rbe"), std::fclose);
    std::string bytes;
    char block[1U << 16U];
    while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0 &&
           bytes.size() <= largest_file) {
        bytes.append(block, std::fread(block, 1, sizeof block, file.get()));
    }
    if (!file || std::ferror(file.get()) != 0) {
        throw system_failure(Cause::not_found, "Could not read " + name);
    }
    if (bytes.size() > largest_file) {
        throw Failure(Cause::bad_input,
                      name + " is larger than 64 MiB, the limit. Check that it is the right file.");
    }
    // Other encodings need no decoding, as all but the comments is ASCII.
    const bool is_utf16 = std::string_view(bytes).substr(0, 4).find('\0') != std::string_view::npos;
    return is_utf16 ? decode_text(bytes).text : bytes;
}

void flush_results() {
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
        throw system_failure(Cause::internal, "Could not write the results");
    }
}

/// False at the end of stdin.
bool wait_for_line() {
    int character = 0;
    while ((character = std::getchar()) != '\n' && character != EOF) {
    }
    return character != EOF;
}

void simulate(const Request& request, const Simulator& simulator, const Model& model) {
    Stopwatch stopwatch;
    const std::unique_ptr<Engine> engine = simulator.make(model.system, request.settings);
    Report report{model, *engine, simulator.device, request.shown, stopwatch.lap()};
    const std::uint64_t limit = request.max_steps.value_or(default_max_steps);
    const Progress& progress = engine->progress();
    for (std::uint64_t steps = request.traces ? 0 : limit;; steps = 1) {
        stopwatch.lap();
        engine->advance(steps);
        report.simulation_s += stopwatch.lap();
        if (request.traces || request.json) {
            cli::print(report.json(request.traces));
        } else {
            report.print();
        }
        flush_results();
        if (progress.halted || progress.steps == limit || (request.is_paced && !wait_for_line())) {
            break;
        }
    }
    if (!progress.halted && progress.steps == limit) {
        const std::string message = "The P system had not halted at step " + with_commas(limit) + ", with " +
                                    counted(progress.membranes, "membrane") +
                                    ". Allow more with --max-steps.";
        if (!request.max_steps) {
            throw Failure(Cause::bad_input, message);
        }
        cli::say(message);
    }
}

/// Formulas with 4.25 clauses a variable, of which about half are satisfiable.
void scale(const Request& request, const Simulator& simulator) {
    constexpr double enough_s = 0.1;
    std::vector<cli::JsonObject> sizes;
    std::vector<cli::Row> rows;
    for (auto variables = static_cast<int>(4 + request.variables % 2);
         std::cmp_less_equal(variables, request.variables); variables += 2) {
        const System system =
            read_plingua("formula", sat_model(random_formula(variables, variables * 17 / 4, 1)));
        double best_s = 0;
        Progress progress;
        for (int repeat = 0; repeat < 3 && best_s < enough_s; ++repeat) {
            const std::unique_ptr<Engine> engine = simulator.make(system, request.settings);
            Stopwatch stopwatch;
            engine->advance(default_max_steps);
            const double seconds = stopwatch.lap();
            best_s = repeat == 0 ? seconds : std::min(best_s, seconds);
            progress = engine->progress();
        }
        sizes.push_back(cli::JsonObject()
                            .add("device", simulator.device)
                            .add("variables", variables)
                            .add("membranes", progress.membranes)
                            .add("simulation_s", best_s));
        rows.push_back({std::to_string(variables), with_commas(progress.membranes), milliseconds(best_s)});
        if (request.traces) {
            cli::print(sizes.back().text());
            flush_results();
        }
    }
    if (request.json) {
        cli::print(cli::JsonObject().add("sizes", sizes).text());
    } else if (!request.traces) {
        cli::print_table({"VARIABLES", "MEMBRANES", "SIMULATION"}, rows, "");
    }
}

void check(const Request& request, const Simulator& simulator) {
    Compared compared;
    for (std::uint64_t index = 0; index < request.systems; ++index) {
        cross_check(request.settings.seed.value_or(0) + index, simulator.make, compared);
    }
    cli::print(request.json
                   ? cli::JsonObject()
                         .add("device", simulator.device)
                         .add("systems", request.systems)
                         .add("steps", compared.steps)
                         .add("membranes", compared.membranes)
                         .add("overflows", compared.overflows)
                         .text()
                   : "The engine on " + simulator.device + " agrees with the plain one on " +
                         counted(request.systems, "system") + " (" + counted(compared.steps, "step") + ").");
}

} // namespace

Model read_model(const Request& request) {
    Stopwatch stopwatch;
    Model model;
    const std::string text = read_text(request.file);
    if (request.task == Task::sat) {
        const Formula formula = read_dimacs(request.file, text);
        model = {read_plingua("the model of " + request.file, sat_model(formula)), formula.variables,
                 formula.warnings};
    } else {
        model.system = read_plingua(request.file, text);
    }
    model.read_s = stopwatch.lap();
    return model;
}

void carry_out(const Request& request, const Simulator& simulator, std::optional<Model> model) {
    if (request.task == Task::scale) {
        scale(request, simulator);
    } else if (request.task == Task::check) {
        check(request, simulator);
    } else {
        if (!model) {
            model = read_model(request);
        }
        for (const std::string& warning : model->warnings) {
            cli::say(warning);
        }
        simulate(request, simulator, *model);
    }
}

int run_command(const std::vector<std::string>& arguments,
                const std::function<void(const Request&)>& perform) {
    try {
        Request request = parse_request(arguments);
        if (request.task == Task::help) {
            cli::print(help);
        } else if (request.emits_model) {
            std::fputs(sat_model(read_dimacs(request.file, read_text(request.file))).c_str(), stdout);
        } else {
            perform(request);
        }
        flush_results();
        return cli::exit_success;
    } catch (const cli::WrongUsage& mistake) {
        cli::say(std::string(mistake.what()) + " See 'warproom psystem --help'.");
        return cli::exit_wrong_usage;
    } catch (const std::bad_alloc&) {
        cli::say("There is not enough memory to start. Try again later, or use another --device.");
    } catch (const std::exception& failure) {
        cli::say(failure.what());
    }
    return cli::exit_failure;
}

} // namespace warproom::psystem
