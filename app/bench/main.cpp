#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "app/cli/words.hpp"
#include "core/home/installation.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/protocol/data_path.hpp"
#include "core/statistics/planning/quantities.hpp"

#include <unistd.h>

#include <algorithm>
#include <sstream>

namespace warproom::bench {
namespace {

using planning::parse_count;

constexpr const char* help = R"(Measure Warproom beside this machine's own GPU
Usage: warproom bench forwarding [--link RATE]
       warproom bench programs [--link RATE] [--course FOLDER] [PROGRAM [FLAGS]]...
       warproom bench timings [--course FOLDER] [PROGRAM [FLAGS]]...
       warproom bench classroom [CLASS OPTIONS]
       warproom bench psystem [MODEL [--pcuda=SECONDS]]...
       warproom bench start
       warproom bench random
       warproom bench kernels [--link RATE]
       warproom bench hub [--agents N] [--seconds N]
       warproom bench statistics [--runs N]

  forwarding    start-up, launches, copies, event timings and round trips
  programs      whole programs: .cu files, each followed by its nvcc flags, or built programs
  timings       event spans with copies in them, and beside 10 neighbours that run those programs
  classroom     a class works through the bundled exercises, starts at once, and meets trouble
  psystem       the P-system engines on .pli or .cnf files, each followed by PCUDA's time if known
  start         how soon `warproom run` starts a program whose source has not changed
  random        filling arrays with random numbers, beside cuRAND and Random123
  kernels       bitonic sort beside CUB, multiplication beside cuBLAS, and Java beside C++
  hub           a hub under 1000 agents and 100 runs a second, for 30 s, on two cores
  statistics    each graph of a generated term of a million runs, and of a tenth of it

Options:
  --repeats N           runs each way, of which the median counts (default 5)
  --json                print one JSON object
  --link RATE           go through a relay that acts as one shared link, such as 1Gb/s or 10Gb/s
  --round-trip TIME     of that link (default 0.3ms)
  --course FOLDER       the 21 course programs, from a copy of olcf/cuda-training-series
  --local-runs FOLDER   keep the programs' local runs there, and compare with those that it holds

Class options:
  --only PART,...       of these; by default, all:
      loopback, link    lessons forwarded to one GPU, without and with the link (default 1Gb/s)
      server            lessons compiled and run on this machine, as with remote login
      overload          the largest class runs the timed tests, with no pauses
      rush              all start at once, and then work beside a spin, a fault and a hog
  --students N,...      the sizes of the lessons (default 20,60)
  --people N            the size of the rush (default 30), and of the lessons if none is given
  --think TIME          the mean pause before a student compiles (default 2s)
  --seed N              of the pauses (default 1)
  --exercises N         only the first so many
  --seconds N           nobody in a lesson begins to compile after this long
  --warm-budget SIZE    the node's, in the lessons
  --save FOLDER         write each lesson's script and times there, for 'warproom plan --script')";

struct Request {
    std::string name;
    Options options;
    std::vector<ProgramChoice> programs;
    bool has_class_sizes = false;
};

/// What --link does.
enum class LinkUse {
    refused,
    lab_behind_it, ///< the benchmark starts again, in a shell of a lab that lies behind the relay
    its_own,       ///< the benchmark sets up the relay itself
};

struct Benchmark {
    const char* name;
    bool runs_in_shell; ///< so that its programs are timed as a student starts them
    bool (*run)(const Request&);
    LinkUse link = LinkUse::refused;
};

template <auto Measure>
bool with_options(const Request& request) {
    if constexpr (std::is_void_v<decltype(Measure(request.options))>) {
        Measure(request.options);
        return true;
    } else {
        return Measure(request.options);
    }
}

constexpr Benchmark benchmarks[]{
    {"forwarding", true, with_options<bench_forwarding>, LinkUse::lab_behind_it},
    {"programs", true,
     [](const Request& request) { return bench_programs(request.programs, request.options); },
     LinkUse::lab_behind_it},
    {"timings", false,
     [](const Request& request) {
         bench_timings(request.programs, request.options);
         return true;
     }},
    {"classroom", false, with_options<bench_classroom>, LinkUse::its_own},
    {"psystem", true,
     [](const Request& request) {
         bench_psystem(request.programs, request.options);
         return true;
     }},
    {"start", false, with_options<bench_start>},
    {"random", false, with_options<bench_random>},
    {"kernels", false, with_options<bench_kernels>, LinkUse::lab_behind_it},
    {"hub", false, with_options<bench_hub>},
    {"statistics", false, with_options<bench_statistics>},
};

std::vector<std::string> split_at_commas(const std::string& text) {
    std::vector<std::string> items;
    std::istringstream stream(text + ",");
    for (std::string item; std::getline(stream, item, ',');) {
        items.push_back(item);
    }
    return items;
}

std::set<Part> parse_parts(const std::string& text) {
    const std::vector<std::string> names{"loopback", "link", "server", "overload", "rush"};
    std::set<Part> parts;
    for (const std::string& name : split_at_commas(text)) {
        const auto found = std::ranges::find(names, name);
        if (found == names.end()) {
            throw std::invalid_argument("--only takes " + cli::join(names, " or ") + ", not '" + name + "'.");
        }
        parts.insert(static_cast<Part>(found - names.begin()));
    }
    return parts;
}

bool take_class_option(cli::Words& words, Request& request) {
    Options& options = request.options;
    if (const auto people = words.take_option("--people")) {
        options.people = parse_count("--people", *people, 4, 1000);
        options.students = request.has_class_sizes ? options.students : std::vector{options.people};
    } else if (const auto students = words.take_option("--students")) {
        request.has_class_sizes = true;
        options.students.clear();
        for (const std::string& size : split_at_commas(*students)) {
            options.students.push_back(parse_count("--students", size, 1, 1000));
        }
    } else if (const auto parts = words.take_option("--only")) {
        options.parts = parse_parts(*parts);
    } else if (const auto think = words.take_option("--think")) {
        options.think_s = planning::parse_time("--think", *think);
    } else if (const auto seed = words.take_option("--seed")) {
        options.seed = static_cast<std::uint64_t>(parse_count("--seed", *seed, 0, 1'000'000'000));
    } else if (const auto exercises = words.take_option("--exercises")) {
        options.exercises = parse_count("--exercises", *exercises, 1, 1000);
    } else if (const auto seconds = words.take_option("--seconds")) {
        options.lesson_s = parse_count("--seconds", *seconds, 1, 100'000);
    } else if (const auto budget = words.take_option("--warm-budget")) {
        options.budget_bytes = parse_memory(*budget);
    } else if (const auto folder = words.take_option("--save")) {
        options.save_folder = std::filesystem::absolute(*folder);
    } else {
        return false;
    }
    return true;
}

bool take_link_option(cli::Words& words, std::optional<LinkSettings>& link) {
    LinkSettings settings = link.value_or(LinkSettings());
    if (const auto rate = words.take_option("--link")) {
        settings.bits_per_s = planning::parse_rate("--link", *rate);
    } else if (const auto time = words.take_option("--round-trip")) {
        settings.round_trip_s = planning::parse_time("--round-trip", *time);
        if (settings.round_trip_s > 0.5) {
            throw std::invalid_argument("--round-trip takes at most 500ms, not '" + *time +
                                        "'. Write 0.3ms, say.");
        }
    } else {
        return false;
    }
    link = settings;
    return true;
}

bool take_option(cli::Words& words, Request& request) {
    const std::string& name = request.name;
    const auto take_for = [&](const char* benchmark, const char* flag) {
        return name == benchmark ? words.take_option(flag) : std::nullopt;
    };
    if (words.take_flag("--json")) {
        request.options.json = true;
    } else if (const auto repeats = words.take_option("--repeats")) {
        request.options.repeats = parse_count("--repeats", *repeats, 1, 1000);
    } else if (const auto runs = take_for("statistics", "--runs")) {
        request.options.runs = parse_count("--runs", *runs, 100, 10'000'000);
    } else if (const auto agents = take_for("hub", "--agents")) {
        request.options.agents = parse_count("--agents", *agents, 1, 1000);
    } else if (const auto seconds = take_for("hub", "--seconds")) {
        request.options.seconds = parse_count("--seconds", *seconds, 1, 1000);
    } else if (const auto kept = take_for("programs", "--local-runs")) {
        request.options.local_runs = std::filesystem::absolute(*kept);
    } else if (const auto folder = take_for(name == "timings" ? "timings" : "programs", "--course")) {
        std::ranges::copy(course_programs(*folder), std::back_inserter(request.programs));
    } else {
        const bool takes_link = std::ranges::any_of(benchmarks, [&](const Benchmark& each) {
            return each.name == name && each.link != LinkUse::refused;
        });
        return (takes_link && take_link_option(words, request.options.link)) ||
               (name == "classroom" && take_class_option(words, request));
    }
    return true;
}

/// Throws std::invalid_argument.
Request parse(cli::Words words) try {
    Request request;
    while (!words.empty()) {
        if (take_option(words, request)) {
            continue;
        }
        std::string word = words.take();
        if (request.name.empty()) {
            request.name = std::move(word);
        } else if (word.starts_with('-') && !request.programs.empty()) {
            request.programs.back().flags.push_back(word);
        } else if ((request.name == "programs" || request.name == "psystem" || request.name == "timings") &&
                   std::filesystem::is_regular_file(word)) {
            request.programs.push_back({word});
        } else {
            throw std::invalid_argument("'" + word +
                                        "' is neither an option nor a file that this benchmark takes.");
        }
    }
    if (request.name == "programs" && request.programs.empty()) {
        throw std::invalid_argument("Name at least one .cu file or built program, or give --course.");
    }
    return request;
} catch (const std::runtime_error& mistake) {
    throw std::invalid_argument(mistake.what());
}

const Benchmark& find_benchmark(const std::string& name) {
    std::vector<std::string> names;
    for (const Benchmark& benchmark : benchmarks) {
        if (names.emplace_back(benchmark.name) == name) {
            return benchmark;
        }
    }
    throw std::invalid_argument("Name a benchmark: " + cli::join(names, " or ") + ".");
}

std::string shell_word(const std::string& word) {
    std::string text = "'";
    for (const char character : word) {
        text += character == '\'' ? std::string("'\\''") : std::string(1, character);
    }
    return text + "'";
}

int run(const std::vector<std::string>& words) {
    if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0) {
        cli::print(help);
        return EXIT_SUCCESS;
    }
    const Request request = parse(cli::Words(words));
    const Benchmark& benchmark = find_benchmark(request.name);
    const bool goes_behind_link = request.options.link && benchmark.link == LinkUse::lab_behind_it;
    const bool is_in_place = goes_behind_link
                                 ? is_behind_link()
                                 : !benchmark.runs_in_shell || std::getenv(launcher_variable) != nullptr;
    if (is_in_place) {
        return benchmark.run(request) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    std::string again = "exec " + shell_word(installed_program("warproom-bench"));
    for (const std::string& word : words) {
        again += " " + shell_word(word);
    }
    if (goes_behind_link) {
        return run_behind_link(*request.options.link, again);
    }
    const Path warproom = installed_program("warproom");
    ::execl(warproom.c_str(), warproom.c_str(), "shell", "-c", again.c_str(), nullptr);
    throw system_failure(Cause::internal, "Could not start " + warproom.string());
}

} // namespace
} // namespace warproom::bench

int main(int argc, char** argv) {
    using namespace warproom;
    try {
        return bench::run({argv + 1, argv + argc});
    } catch (const std::invalid_argument& mistake) {
        cli::say(std::string(mistake.what()) + " See 'warproom bench --help'.");
        return cli::exit_wrong_usage;
    } catch (const std::exception& failure) {
        cli::say(failure.what());
        return EXIT_FAILURE;
    }
}
