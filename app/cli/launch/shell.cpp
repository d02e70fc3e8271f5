#include "app/cli/compile/compile.hpp"
#include "app/cli/launch/commands.hpp"
#include "app/cli/launch/launcher.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"

#include <unistd.h>

#include <csignal>
#include <sstream>

namespace warproom::cli {
namespace {

constexpr const char* help = R"(Open a shell in which nvcc, make, cmake and ./a.out use the lab
Usage: warproom shell [OPTIONS]

Options:
  -h,--help                   Print this help message and exit
  -c COMMAND                  Run this one command, and exit with its status
  --device auto|gpu|cpu       Where programs run; auto, the default, prefers a GPU
  --exclusive                 Give each program its device alone, for true timings)";

/// Empty, with a warning, when the hub cannot say. The shell is still of use for building.
std::optional<api::BuildTarget> find_target(HubLink& hub, DevicePreference device) {
    try {
        return hub.call(api::GetBuildTarget{.device = device});
    } catch (const Failure& failure) {
        say(failure.what());
        return std::nullopt;
    }
}

/// Makes plain `nvcc` build programs that can use the target.
EnvironmentChanges compiler_environment(const std::optional<api::BuildTarget>& target) {
    const Path stand_in = nvcc_stand_in_folder();
    const bool on_cpu = target && target->kind == DeviceKind::cpu;
    std::vector<std::string> folders;
    if (on_cpu) {
        folders.push_back(stand_in);
    }
    const char* inherited = std::getenv("PATH");
    std::istringstream path(inherited != nullptr ? inherited : "/usr/local/bin:/usr/bin:/bin");
    for (std::string folder; std::getline(path, folder, ':');) {
        if (folder != stand_in) { // left by a Warproom shell around this one
            folders.push_back(folder);
        }
    }
    if (const auto nvcc = find_nvcc(); nvcc && !find_program("nvcc")) {
        folders.push_back(nvcc->parent_path());
    }
    if (!find_program("warproom")) {
        folders.push_back(installed_program("warproom").parent_path());
    }
    std::string joined;
    for (const std::string& folder : folders) {
        joined += folder + ":";
    }
    joined.pop_back();

    const char* flags = std::getenv("NVCC_APPEND_FLAGS");
    const char* headers = std::getenv("CPATH");
    return {
        {"CPATH", (headers != nullptr && *headers != '\0' ? std::string(headers) + ":" : "") +
                      bundled_headers_folder().string()},
        {"PATH", joined},
        {"WARPROOM_SHELL_PATH", on_cpu ? stand_in.string() : ""},
        {"NVCC_APPEND_FLAGS", (flags != nullptr ? std::string(flags) + " " : "") + forwarding_link_flags}};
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
    what.command = shell_command(script, compiler_environment(target));
    if (target) {
        say("programs in this shell run on " + describe(*target) + (interactive ? "; 'exit' leaves it" : ""));
    }
    const Interruptions interruptions;
    const std::jthread messages = interactive ? follow_messages(Home::current()) : std::jthread();
    return launch(hub, interruptions, what);
}

} // namespace warproom::cli
