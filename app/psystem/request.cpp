#include "app/psystem/request.hpp"

#include "app/cli/words.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>

namespace warproom::psystem {

const char* const help = R"(Simulate P systems with active membranes
Usage: warproom psystem run MODEL.pli [OPTIONS]    simulate a P-Lingua model
       warproom psystem sat FILE.cnf [OPTIONS]     decide a DIMACS formula by simulating a P system
       warproom psystem scale [--variables N]      time random formulas of up to N variables (20)
       warproom psystem check [--systems N]        compare engines on N random systems (200)

The bundled tutorial.pli, sat.pli, subset-sum.pli, pigeons.cnf and queens.cnf need no path.

Options:
  --device auto|gpu|cpu   Where to run; auto, the default, prefers a GPU of the lab
  --json                  Print one JSON object
  --max-steps N           Stop after N steps (without it, 100,000 steps are a failure)
  --seed S                Settle conflicts at random, rather than by the order in the file
  --show N                Also print the first N membranes
  --trace                 Print a line of JSON for each step, or each size of 'scale'
  --paced                 As --trace, but wait for a line on stdin before each step
  --emit                  With 'sat': print the P-Lingua model rather than simulate it
  --memory MIB            Use at most this much (default: half of the machine's, or the run's share of the GPU)
  --exclusive             Wait for a GPU that is not shared, and so has more memory
  --threads N             Threads of the CPU engine (default: one a core)
  --engine plain          Use the slow, sequential reference engine)";

namespace {

using cli::Words;
using cli::WrongUsage;

std::optional<std::uint64_t> take_number(Words& words, const std::string& option, std::uint64_t least = 0,
                                         std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) {
    const std::optional<std::string> text = words.take_option(option);
    if (!text) {
        return std::nullopt;
    }
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), value);
    if (error != std::errc() || end != text->data() + text->size() || value < least || value > most) {
        throw WrongUsage(option + " takes a whole number from " + std::to_string(least) + " to " +
                         std::to_string(most) + ", not '" + *text + "'.");
    }
    return value;
}

bool take_flag(Words& words, Request& request) {
    for (const auto& [flag, field] : {std::pair{"--json", &Request::json},
                                      {"--trace", &Request::traces},
                                      {"--paced", &Request::is_paced},
                                      {"--emit", &Request::emits_model},
                                      {"--exclusive", &Request::is_exclusive}}) {
        if (words.take_flag(flag)) {
            return request.*field = true;
        }
    }
    return false;
}

bool take_option(Words& words, Request& request) {
    if (const auto device = words.take_device()) {
        request.device = *device;
    } else if (const auto steps = take_number(words, "--max-steps")) {
        request.max_steps = steps;
    } else if (const auto seed = take_number(words, "--seed")) {
        request.settings.seed = seed;
    } else if (const auto shown = take_number(words, "--show")) {
        request.shown = *shown;
    } else if (const auto mebibytes = take_number(words, "--memory", 1, 1U << 30U)) {
        request.settings.memory = *mebibytes << 20U;
    } else if (const auto threads = take_number(words, "--threads", 1, 1024)) {
        request.settings.threads = static_cast<unsigned>(*threads);
    } else if (const auto variables = take_number(words, "--variables", 4, 31)) {
        request.variables = *variables;
    } else if (const auto systems = take_number(words, "--systems", 1)) {
        request.systems = *systems;
    } else if (const auto engine = words.take_option("--engine")) {
        if (*engine != "plain") {
            throw WrongUsage("--engine takes only plain. The others are chosen by --device.");
        }
        request.uses_plain_engine = true;
    } else {
        return false;
    }
    return true;
}

void take_operands(const std::vector<std::string>& operands, Request& request) {
    static const std::map<std::string, Task> tasks{
        {"run", Task::run}, {"sat", Task::sat}, {"scale", Task::scale}, {"check", Task::check}};
    if (operands.empty() || !tasks.contains(operands.front())) {
        throw WrongUsage("Say what to do: run, sat, scale or check.");
    }
    request.task = tasks.at(operands.front());
    const std::size_t expected = request.task == Task::run || request.task == Task::sat ? 2 : 1;
    if (operands.size() < expected) {
        throw WrongUsage(request.task == Task::run ? "Name a .pli file." : "Name a .cnf file.");
    }
    if (operands.size() > expected) {
        throw WrongUsage("'" + operands[expected] + "' is one argument too many.");
    }
    request.file = expected == 2 ? operands.back() : "";
    if (request.task == Task::run && request.file.ends_with(".cnf")) {
        throw WrongUsage("A formula is decided by 'warproom psystem sat'.");
    }
    if (request.task == Task::sat && request.file.ends_with(".pli")) {
        throw WrongUsage("A P-Lingua model is simulated by 'warproom psystem run'.");
    }
}

} // namespace

Request parse_request(const std::vector<std::string>& arguments) {
    if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) {
        return {};
    }
    Request request;
    std::vector<std::string> operands;
    for (Words words(arguments); !words.empty();) {
        if (take_flag(words, request) || take_option(words, request)) {
            continue;
        }
        if (words.peek().starts_with('-')) {
            throw WrongUsage("There is no option '" + words.peek() + "'.");
        }
        operands.push_back(words.take());
    }
    take_operands(operands, request);
    request.traces = request.traces || request.is_paced;
    if (request.emits_model && request.task != Task::sat) {
        throw WrongUsage("--emit is an option of 'sat'.");
    }
    if (request.json && (request.traces || request.emits_model)) {
        throw WrongUsage("--json prints one object, so it cannot go with --trace, --paced or --emit.");
    }
    if (request.uses_plain_engine && request.device == DevicePreference::gpu) {
        throw WrongUsage("The plain engine runs on the CPU. Leave out --device gpu.");
    }
    return request;
}

} // namespace warproom::psystem
