#include "app/bench/benchmarks.hpp"
#include "app/terminal/output.hpp"
#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"
#include "core/protocol/data_path.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>

namespace warproom::bench {
namespace {

constexpr int wrong_usage = 2;

constexpr const char* help = R"(Measure forwarding beside this machine's own GPU
Usage: warproom bench forwarding [--repeats N] [--json]
       warproom bench classroom [--repeats N] [--people N] [--json]
       warproom bench programs [--repeats N] [--json] PROGRAM [FLAGS] [PROGRAM [FLAGS]]...
       warproom bench psystem [--repeats N] [--json] [MODEL [--pcuda=SECONDS]]...
       warproom bench random [--repeats N] [--json]
       warproom bench hub [--agents N] [--seconds N] [--json]

  forwarding    start-up, launches, copies, event timings and round trips
  classroom     a class (of 30) starts at once, and then works beside a spin, a fault and a hog
  programs      whole programs: .cu files, each followed by its nvcc flags, or built programs
  psystem       the P-system engines on .pli or .cnf files, each followed by PCUDA's time if known
  random        filling arrays with random numbers, beside cuRAND and Random123
  hub           a hub under 1000 agents and 100 runs a second, for 30 s, on two cores
  --repeats N   runs each way, of which the median counts (default 5, at least 2)
  --json        print one JSON object)";

struct Request {
    std::string name;
    Options options;
    std::vector<ProgramChoice> programs;
};

int parse_count(const std::string& flag, const std::string& text, int least) {
    int count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || end != text.data() + text.size() || count < least || count > 1000) {
        throw std::invalid_argument(flag + " takes a number from " + std::to_string(least) +
                                    " to 1000, not '" + text + "'.");
    }
    return count;
}

int parse_repeats(const std::string& text) {
    // One local run could not show which of a program's lines vary by themselves.
    return parse_count("--repeats", text, 2);
}

/// Throws std::invalid_argument.
Request parse(const std::vector<std::string>& words) {
    Request request;
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (*word == "--json") {
            request.options.json = true;
        } else if ((*word == "--agents" || *word == "--seconds") && request.name == "hub") {
            const std::string& flag = *word;
            (flag == "--agents" ? request.options.agents : request.options.seconds) =
                parse_count(flag, word + 1 == words.end() ? "" : *++word, 1);
        } else if (*word == "--repeats") {
            request.options.repeats = parse_repeats(word + 1 == words.end() ? "" : *++word);
        } else if (word->starts_with("--repeats=")) {
            request.options.repeats = parse_repeats(word->substr(word->find('=') + 1));
        } else if (*word == "--people" && request.name == "classroom") {
            request.options.people = parse_count("--people", word + 1 == words.end() ? "" : *++word, 4);
        } else if (request.name.empty()) {
            request.name = *word;
        } else if (word->starts_with('-') && !request.programs.empty()) {
            request.programs.back().flags.push_back(*word);
        } else if ((request.name == "programs" || request.name == "psystem") &&
                   std::filesystem::is_regular_file(*word)) {
            request.programs.push_back({*word});
        } else {
            throw std::invalid_argument("'" + *word +
                                        "' is neither an option nor a file that this benchmark takes.");
        }
    }
    const std::vector<std::string> names{"forwarding", "programs", "classroom", "psystem", "random", "hub"};
    if (std::ranges::count(names, request.name) == 0) {
        throw std::invalid_argument("Name a benchmark: " + cli::join(names, " or ") + ".");
    }
    if (request.name == "programs" && request.programs.empty()) {
        throw std::invalid_argument("Name at least one .cu file or built program.");
    }
    return request;
}

std::string shell_word(const std::string& word) {
    std::string text = "'";
    for (const char character : word) {
        text += character == '\'' ? std::string("'\\''") : std::string(1, character);
    }
    return text + "'";
}

/// Programs are timed as a student starts them: from inside `warproom shell`.
[[noreturn]] void start_again_in_shell(const std::vector<std::string>& words) {
    std::string script = "exec " + shell_word(installed_program("warproom-bench"));
    for (const std::string& word : words) {
        script += " " + shell_word(word);
    }
    const Path warproom = installed_program("warproom");
    ::execl(warproom.c_str(), warproom.c_str(), "shell", "-c", script.c_str(), nullptr);
    throw system_failure(Cause::internal, "Could not start " + warproom.string());
}

int run(const std::vector<std::string>& words) {
    if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0) {
        cli::print(help);
        return EXIT_SUCCESS;
    }
    const Request request = parse(words);
    if (request.name == "classroom") {
        return bench_classroom(request.options) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (request.name == "random") {
        bench_random(request.options);
        return EXIT_SUCCESS;
    }
    if (request.name == "hub") {
        return bench_hub(request.options) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (std::getenv(launcher_variable) == nullptr) {
        start_again_in_shell(words);
    }
    if (request.name == "programs") {
        return bench_programs(request.programs, request.options) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (request.name == "psystem") {
        bench_psystem(request.programs, request.options);
        return EXIT_SUCCESS;
    }
    bench_forwarding(request.options);
    return EXIT_SUCCESS;
}

} // namespace
} // namespace warproom::bench

int main(int argc, char** argv) {
    try {
        return warproom::bench::run({argv + 1, argv + argc});
    } catch (const std::invalid_argument& mistake) {
        warproom::cli::say(std::string(mistake.what()) + " See 'warproom bench --help'.");
        return warproom::bench::wrong_usage;
    } catch (const std::exception& failure) {
        warproom::cli::say(failure.what());
        return EXIT_FAILURE;
    }
}
