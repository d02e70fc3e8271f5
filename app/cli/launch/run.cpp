#include "app/cli/compile/built_program.hpp"
#include "app/cli/compile/compile.hpp"
#include "app/cli/launch/check.hpp"
#include "app/cli/launch/commands.hpp"
#include "app/cli/launch/launcher.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace warproom::cli {
namespace {

constexpr const char* help = R"(Compile a CUDA, OpenCL or Java program and run it on the lab's devices
Usage: warproom run [OPTIONS] FILE.cu... [FLAGS] [-- ARGS]
       warproom run [OPTIONS] FILE.cpp... [KERNEL.cl...] -lOpenCL [FLAGS] [-- ARGS]
       warproom run [OPTIONS] Main.java [FILE.java...] [KERNEL.cl...] [-- ARGS]
       warproom run [OPTIONS] PROGRAM|SCRIPT.py [-- ARGS]
       warproom run --on-server [OPTIONS] -c COMMAND

Options:
  -h,--help                   Print this help message and exit
  --check                     Explain the kernels' mistakes; status 1 if any. Uses the CPU device,
                              or with --device gpu, compute-sanitizer
  --device auto|gpu|cpu       Where to run; auto, the default, prefers a GPU
  --exclusive                 Wait to have the device alone, for true timings
  --gpus N                    Give the program N devices; the default is 1
  --on-server                 Send this folder to the server, build and run there, bring back new files
  --time-limit SECONDS        End the program after this long, with status 124
  --trace FILE                Save the run's timeline, for Perfetto or chrome://tracing

FLAGS are nvcc's, such as -D, -I, -O, -l, -L, -std and -rdc. ARGS go to the program.
Exits with the program's status, or 125 if it did not compile or the lab failed.)";

struct Request {
    std::vector<Path> files;
    std::vector<CompilerFlag> flags;
    Launch launch;
    bool checked = false;
    bool on_server = false;
    std::optional<std::string> script;
    bool wants_help = false;

    Language language() const { return language_of(files, flags); }
};

double parse_time_limit(const std::string& text) {
    char* end = nullptr;
    const double seconds = std::strtod(text.c_str(), &end);
    if (*end != '\0' || !std::isfinite(seconds) || seconds <= 0) {
        throw WrongUsage("--time-limit takes a number of seconds above 0, not '" + text + "'.");
    }
    return seconds;
}

void check_files(const Request& request) {
    if (request.script) {
        if (!request.on_server || request.checked || !request.files.empty() || !request.flags.empty()) {
            throw WrongUsage("-c goes with --on-server, and in place of files: warproom run --on-server -c "
                             "'make && ./a.out'. On this PC, use 'warproom shell -c'.");
        }
        return;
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
    if (const auto clash = find_clash({request.files.begin(), request.files.end()})) {
        throw WrongUsage(*clash);
    }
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
        } else if (const auto count = words.take_option("--gpus")) {
            request.launch.gpus = parse_gpus(*count);
        } else if (words.take_flag("--check")) {
            request.checked = true;
        } else if (const auto file = words.take_option("--trace")) {
            request.launch.trace_file = *file;
        } else if (words.take_flag("--on-server")) {
            request.on_server = true;
        } else if (auto script = words.take_option("-c")) {
            request.script = std::move(script);
        } else if (auto flag = take_compiler_flag(words)) {
            request.flags.push_back(std::move(*flag));
        } else if (const std::string word = words.take(); word.starts_with('-') || word.empty()) {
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

    check_files(request);
    if (request.checked && request.launch.gpus > 1) {
        throw WrongUsage("--check watches one device. Leave out --gpus.");
    }
    if (request.checked && request.language() != Language::cuda) {
        throw WrongUsage("--check watches CUDA programs, and this one is in " +
                         language_name(request.language()) + ". Leave it out.");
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

int run_built(HubLink& hub, Request& request) {
    const Path& file = request.files.front();
    const BuiltProgram built = inspect_built_program(file);
    if (built.obstacle) {
        throw Failure(Cause::bad_input, file.string() + " " + *built.obstacle +
                                            " Run it with 'warproom run --on-server', build it again inside "
                                            "'warproom shell', or give its source to 'warproom run'.");
    }
    if (built.unforwarded_library) {
        say(*built.unforwarded_library +
            " is not forwarded. If its calls fail, use 'warproom run --on-server'.");
    }
    request.launch.command.program = file.has_parent_path() ? file : "." / file;
    if (built.has_rpath && built.links_runtime) {
        preload_runtime(request.launch.command);
    }
    find_any_target(hub, request.launch.device); // refuse before the program does anything
    return launch(hub, Interruptions(), request.launch);
}

/// Refuses before anything is compiled if there is no device for it.
api::BuildTarget target_for(HubLink& hub, const Request& request) {
    const DevicePreference device = request.launch.device;
    const bool has_kernels = std::ranges::any_of(request.files, is_kernel_name, &Path::native);
    if (request.language() == Language::java && !has_kernels) {
        return find_any_target(hub, device);
    }
    return hub.call(api::GetBuildTarget{.device = device, .opencl = request.language() != Language::cuda});
}

int compile_and_run(HubLink& hub, Request& request) {
    const Build build{request.files, request.flags, target_for(hub, request), request.checked};
    const Interruptions interruptions;
    const Compiled compiled = compile(build, Home::current(), interruptions);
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

bool is_python(const Path& file) {
    return file.extension() == ".py";
}

ServerRun describe_for_server(HubLink& hub, const Request& request) {
    if (request.launch.gpus > 1) {
        throw WrongUsage(
            "This run would be on the server, where a program gets one device. Leave out --gpus.");
    }
    if (request.launch.trace_file) {
        throw WrongUsage(
            "--trace shows the calls that this PC forwards, and this run would be on the server. "
            "Leave it out, or use nsys in 'warproom shell'.");
    }
    ServerRun what{.launch = request.launch, .checked = request.checked};
    Command& command = what.launch.command;
    if (request.script) {
        command.program = "sh";
        command.arguments.insert(command.arguments.begin(), {"-c", *request.script, "sh"});
        return what;
    }
    const Path& file = request.files.front();
    if (is_source(file)) {
        what.sources = request.files;
        what.language = request.language();
        what.arguments = std::exchange(command.arguments, {});
        std::ranges::transform(request.flags, std::back_inserter(what.flags), &CompilerFlag::spelled);
        return what;
    }
    what.programs = {file};
    if (is_python(file)) {
        command.program = "python3";
        command.arguments.insert(command.arguments.begin(), file);
        return what;
    }
    command.program = "." / file;
    const BuiltProgram built = inspect_built_program(file);
    if (built.links_opencl && !built.links_runtime && !built.obstacle) {
        what.language = Language::opencl;
    } else if (built.is_for_cpu_device && request.launch.device == DevicePreference::automatic) {
        what.launch.device = DevicePreference::cpu;
    } else if (built.obstacle &&
               hub.call(api::GetBuildTarget{.device = request.launch.device}).kind == DeviceKind::cpu) {
        say(file.string() +
            " was built for a GPU, and this run gets the CPU device, so its CUDA calls will fail. "
            "Give its source to 'warproom run'.");
    }
    return what;
}

int check(HubLink& hub, Request& request) {
    DevicePreference& device = request.launch.device;
    const bool has_source = is_source(request.files.front());
    if (device == DevicePreference::automatic) {
        const bool takes_cpu =
            has_source ? has_checking_device(hub) : hub.call(api::GetBuildTarget{}).kind == DeviceKind::cpu;
        device = takes_cpu ? DevicePreference::cpu : DevicePreference::gpu;
    }
    if (device == DevicePreference::gpu) {
        hub.call(api::GetBuildTarget{.device = device}); // refuse before saying how it will be checked
        return check_on_gpu(hub, describe_for_server(hub, request));
    }
    if (!has_source) {
        throw WrongUsage(
            "On the CPU device, --check compiles its checks into the program, so it needs the source. "
            "Name the .cu file.");
    }
    say("checking on the CPU device, which is slower and says nothing of a GPU's timings");
    return request.on_server ? check_on_server(hub, describe_for_server(hub, request))
                             : compile_and_run(hub, request);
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
    request.launch.name = request.script ? Path("sh") : request.files.front().filename();
    HubLink hub(Home::current());
    if (request.checked) {
        return check(hub, request);
    }
    if (request.on_server || (is_python(request.files.front()) &&
                              python_needs_gpu(read_file(request.files.front()).value_or("")))) {
        return run_on_server(hub, describe_for_server(hub, request));
    }
    return is_source(request.files.front()) ? compile_and_run(hub, request) : run_built(hub, request);
}

} // namespace warproom::cli
