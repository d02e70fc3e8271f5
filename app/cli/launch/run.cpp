#include "app/cli/compile/built_program.hpp"
#include "app/cli/compile/compile.hpp"
#include "app/cli/launch/check.hpp"
#include "app/cli/launch/commands.hpp"
#include "app/cli/launch/launcher.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"

#include <unistd.h>

#include <cmath>

namespace warproom::cli {
namespace {

constexpr const char* help = R"(Compile a CUDA program and run it on the lab's devices
Usage: warproom run [OPTIONS] FILE.cu... [FLAGS] [-- ARGS]
       warproom run [OPTIONS] PROGRAM [-- ARGS]

Options:
  -h,--help                   Print this help message and exit
  --check                     Explain the kernels' mistakes, on the CPU device; status 1 if any
  --device auto|gpu|cpu       Where to run; auto, the default, prefers a GPU
  --exclusive                 Wait to have the device alone, for true timings
  --time-limit SECONDS        End the program after this long, with status 124

FLAGS are nvcc's, such as -D, -I, -O, -l, -L, -std and -rdc. ARGS go to the program.
Exits with the program's status, or 125 if it did not compile or the lab failed.)";

struct Request {
    std::vector<Path> files;
    std::vector<CompilerFlag> flags;
    Launch launch;
    bool checked = false;
    bool wants_help = false;
};

double parse_time_limit(const std::string& text) {
    char* end = nullptr;
    const double seconds = std::strtod(text.c_str(), &end);
    if (*end != '\0' || !std::isfinite(seconds) || seconds <= 0) {
        throw WrongUsage("--time-limit takes a number of seconds above 0, not '" + text + "'.");
    }
    return seconds;
}

void prepare_to_check(Request& request) {
    if (request.launch.device == DevicePreference::gpu) {
        throw WrongUsage("--check runs on the CPU device only. Leave out '--device gpu'.");
    }
    if (!is_source(request.files.front())) {
        throw WrongUsage(
            "--check compiles its checks into the program, so it needs the source. Name the .cu file.");
    }
    request.launch.device = DevicePreference::cpu;
}

Request parse(Words words) {
    Request request;
    while (!words.empty() && !words.take_flag("--")) {
        if (words.take_flag("--help") || words.take_flag("-h")) {
            return {.wants_help = true};
        }
        if (const auto device = words.take_device()) {
            request.launch.device = *device;
        } else if (const auto limit = words.take_option("--time-limit")) {
            request.launch.time_limit_s = parse_time_limit(*limit);
        } else if (words.take_flag("--exclusive")) {
            request.launch.exclusive = true;
        } else if (words.take_flag("--check")) {
            request.checked = true;
        } else if (auto flag = take_compiler_flag(words)) {
            request.flags.push_back(std::move(*flag));
        } else if (const std::string word = words.take(); word == "--on-server") {
            throw WrongUsage(word + " is not supported yet. Run without it.");
        } else if (word.starts_with('-') || word.empty()) {
            throw WrongUsage(
                "'warproom run' does not know '" + word +
                "'. Put the program's own arguments after "
                "'--', or use 'warproom shell' to call nvcc yourself. See 'warproom run --help'.");
        } else {
            request.files.emplace_back(word);
        }
    }
    while (!words.empty()) {
        request.launch.command.arguments.push_back(words.take());
    }

    if (request.files.empty()) {
        throw WrongUsage("Say what to run, as in 'warproom run FILE.cu'. See 'warproom run --help'.");
    }
    for (const Path& file : request.files) {
        if (request.files.size() > 1 && !is_source(file) && &file != request.files.data()) {
            throw WrongUsage("'" + file.string() +
                             "' is not a source file. Put the program's own arguments after '--'.");
        }
    }
    if (!is_source(request.files.front()) && (request.files.size() > 1 || !request.flags.empty())) {
        throw WrongUsage("'" + request.files.front().string() +
                         "' is not a source file, so there is nothing to "
                         "compile. Put the program's own arguments after '--'.");
    }
    if (request.checked) {
        prepare_to_check(request);
    }
    return request;
}

void require_file(const Path& file) {
    if (::access(file.c_str(), R_OK) != 0) {
        throw system_failure(Cause::not_found, "Could not read " + file.string());
    }
    if (!std::filesystem::is_regular_file(file)) {
        throw Failure(Cause::bad_input,
                      file.string() + " is not a file. Name a .cu file or a built program.");
    }
}

/// An RPATH, unlike a RUNPATH, is searched before LD_LIBRARY_PATH; only a preloaded library comes first.
void preload_runtime(Command& command) {
    const char* others = std::getenv("LD_PRELOAD");
    const std::string library = library_folder() / forwarded_runtime;
    if (library.find_first_of(" :") != std::string::npos) {
        throw Failure(Cause::bad_input, command.program.string() +
                                            " has an RPATH, which leads it past Warproom. "
                                            "Link it with '-Xlinker --enable-new-dtags'.");
    }
    command.environment["LD_PRELOAD"] = others != nullptr ? library + ":" + others : library;
}

int run_built(Request& request) {
    const Path& file = request.files.front();
    const BuiltProgram built = inspect_built_program(file);
    request.launch.command.program = file.has_parent_path() ? file : "." / file;
    if (built.has_rpath && built.links_runtime) {
        preload_runtime(request.launch.command);
    }
    HubLink hub(Home::current());
    hub.call(api::GetBuildTarget{.device = request.launch.device}); // refuse before the program does anything
    return launch(hub, Interruptions(), request.launch);
}

int compile_and_run(Request& request) {
    const Home home = Home::current();
    HubLink hub(home);
    const Build build{request.files, request.flags,
                      request.checked ? find_checking_device(hub)
                                      : hub.call(api::GetBuildTarget{.device = request.launch.device}),
                      request.checked};
    const Interruptions interruptions;
    const Compiled compiled = compile(build, home, interruptions);
    if (const int signal = compiled.interruption; signal != 0) {
        hub.report(std::nullopt, request.launch.name, {.outcome = Outcome::cancelled});
        return exit_by_signal(signal);
    }
    if (!compiled.program) {
        hub.report(std::nullopt, request.launch.name, {.outcome = Outcome::compile_error});
        say(request.launch.name + " did not compile.");
        return exit_not_run;
    }
    request.launch.command.program = *compiled.program;
    return request.checked ? launch_checked(hub, interruptions, request.launch)
                           : launch(hub, interruptions, request.launch);
}

} // namespace

int run(const std::vector<std::string>& arguments) {
    Request request = parse(Words(arguments));
    if (request.wants_help) {
        print(help);
        return exit_success;
    }
    for (const Path& file : request.files) {
        require_file(file);
    }
    request.launch.name = request.files.front().filename();
    return is_source(request.files.front()) ? compile_and_run(request) : run_built(request);
}

} // namespace warproom::cli
