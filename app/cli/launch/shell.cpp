#include "app/cli/compile/compile.hpp"
#include "app/cli/launch/commands.hpp"
#include "app/cli/launch/launcher.hpp"
#include "app/shell_hook/variables.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"

#include <unistd.h>

#include <csignal>
#include <set>
#include <sstream>

namespace warproom::cli {
namespace {

constexpr const char* help = R"(Open a shell in which nvcc, make, cmake, javac and ./a.out use the lab
Usage: warproom shell [OPTIONS]

Options:
  -h,--help                   Print this help message and exit
  -c COMMAND                  Run this one command, and exit with its status
  --device auto|gpu|cpu       Where programs run; auto, the default, prefers a GPU
  --exclusive                 Give each program its device alone, for true timings
  --gpus N                    Give each program N devices; the default is 1

nvidia-smi, ncu, nsys, compute-sanitizer, and Python scripts that use CuPy or Numba run on the server.)";

/// Empty, with a warning, when the hub cannot say. The shell is still of use for building.
std::optional<api::BuildTarget> find_target(HubLink& hub, DevicePreference device) {
    try {
        return find_any_target(hub, device);
    } catch (const Failure& failure) {
        say(failure.what());
        return std::nullopt;
    }
}

/// The variable's value with one more part.
std::string extended(const char* variable, char separator, const std::string& part) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0' ? std::string(value) + separator + part : part;
}

std::string search_path() {
    const std::string tools = shared_data_folder() / "shell" / "bin";
    std::string joined = tools;
    const char* inherited = std::getenv("PATH");
    std::istringstream path(inherited != nullptr ? inherited : "/usr/local/bin:/usr/bin:/bin");
    for (std::string folder; std::getline(path, folder, ':');) {
        joined += folder == tools ? "" : ":" + folder; // left by a Warproom shell around this one
    }
    if (const auto nvcc = find_nvcc(); nvcc && !find_program("nvcc")) {
        joined += ":" + nvcc->parent_path().string();
    }
    if (!find_program("warproom")) {
        joined += ":" + installed_program("warproom").parent_path().string();
    }
    return joined;
}

std::string target_words(const std::optional<api::BuildTarget>& target) {
    if (!target || target->kind == DeviceKind::cpu) {
        return target ? "cpu" : "";
    }
    std::string words;
    for (const int architecture : std::set(target->architectures.begin(), target->architectures.end())) {
        words += (words.empty() ? "" : " ") + std::to_string(architecture);
    }
    return words;
}

/// Setting it would take away Java's default, the current folder.
std::string class_path() {
    const char* inherited = std::getenv("CLASSPATH");
    return (inherited != nullptr && *inherited != '\0' ? inherited : ".") + (":" + java_library().string());
}

/// Makes nvcc, however it is called, build programs that can use the target, and NVIDIA's tools run there.
EnvironmentChanges shell_environment(const std::optional<api::BuildTarget>& target, bool exclusive) {
    const Path hook = library_folder() / "libwarproom-shell.so";
    // The list has no way to quote a path. The launcher puts that folder in LD_LIBRARY_PATH.
    const bool is_plain = hook.native().find_first_of(" :") == std::string::npos;
    return {{"CPATH", extended("CPATH", ':', bundled_headers_folder())},
            {"CLASSPATH", class_path()},
            {"PATH", search_path()},
            {"NVCC_APPEND_FLAGS", extended("NVCC_APPEND_FLAGS", ' ', forwarding_link_flags)},
            {"LD_PRELOAD", extended("LD_PRELOAD", ':', is_plain ? hook : hook.filename())},
            // AddressSanitizer refuses to start behind any preloaded library.
            {"ASAN_OPTIONS", extended("ASAN_OPTIONS", ':', "verify_asan_link_order=0")},
            {shell_variable, installed_program("warproom")},
            {shell_target_variable, target_words(target)},
            {shell_exclusive_variable, exclusive ? std::optional<std::string>("1") : std::nullopt}};
}

Command shell_command(const std::optional<std::string>& script, EnvironmentChanges environment) {
    Command command{.program = find_program("bash").value_or("/bin/sh"),
                    .environment = std::move(environment),
                    .parent_death_signal = SIGHUP};
    if (script) {
        command.arguments = {"-c", *script};
        return command;
    }
    if (const char* chosen = std::getenv("SHELL");
        chosen != nullptr && ::access(chosen, X_OK) == 0 && ::isatty(STDIN_FILENO) != 0) {
        command.program = chosen;
    }
    if (command.program.filename() == "bash") {
        command.arguments = {"--rcfile", shared_data_folder() / "shell" / "bashrc"};
    } else {
        command.environment["PS1"] = "(warproom) $ ";
    }
    return command;
}

} // namespace

int shell(const std::vector<std::string>& arguments) {
    Launch what;
    std::optional<std::string> script;
    for (Words words(arguments); !words.empty();) {
        if (words.take_flag("--help") || words.take_flag("-h")) {
            print(help);
            return exit_success;
        }
        if (const auto device = words.take_device()) {
            what.device = *device;
        } else if (words.take_flag("--exclusive")) {
            what.exclusive = true;
        } else if (const auto count = words.take_option("--gpus")) {
            what.gpus = parse_gpus(*count);
        } else if (auto command = script ? std::nullopt : words.take_option("-c")) {
            script = std::move(command);
        } else {
            throw WrongUsage("'warproom shell' does not know '" + words.peek() +
                             "'. Give a command in quotes, as in: warproom shell -c 'make && ./a.out'");
        }
    }

    HubLink hub(Home::current());
    const auto target = find_target(hub, what.device);
    const bool interactive = !script && ::isatty(STDIN_FILENO) != 0;
    what.kind = interactive ? Child::Kind::interactive_shell : Child::Kind::script;
    what.command = shell_command(script, shell_environment(target, what.exclusive));
    if (target) {
        say("programs in this shell run on " + describe(*target) + (interactive ? "; 'exit' leaves it" : ""));
    }
    const Interruptions interruptions;
    const std::jthread messages = interactive ? follow_messages(Home::current()) : std::jthread();
    return launch(hub, interruptions, what);
}

} // namespace warproom::cli
