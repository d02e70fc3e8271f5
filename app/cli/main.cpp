#include "app/cli/command_line.hpp"
#include "app/cli/compile/compile.hpp"
#include "app/cli/exit_status.hpp"
#include "app/cli/launch/commands.hpp"
#include "app/cli/shell/stand_in.hpp"
#include "app/lab_access/supervisor.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace warproom::cli {
namespace {

/// With a standard descriptor closed, the first socket would take its number and receive our messages.
void occupy_standard_descriptors() {
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
        if (::fcntl(number, F_GETFD) < 0) {
            ::open("/dev/null", O_RDWR);
        }
    }
}

/// A command that another program carries out.
struct PassedOn {
    std::string_view command;
    std::string_view shared_program{}; ///< it needs the command's word; empty when the program is its own
};

constexpr PassedOn passed_on[] = {{"agent"},
                                  {"backup", "upkeep"},
                                  {"bench"},
                                  {"certificate", "upkeep"},
                                  {"desktop"},
                                  {"directory", "upkeep"},
                                  {"doctor", "setup"},
                                  {"exercise"},
                                  {"hub"},
                                  {"kernels"},
                                  {"marks", "exercise"},
                                  {"node"},
                                  {"overhead"},
                                  {"place"},
                                  {"plan"},
                                  {"psystem"},
                                  {"random"},
                                  {"restore", "upkeep"},
                                  {"setup", "setup"},
                                  {"slurm"},
                                  {"stats"},
                                  {"term", "upkeep"}};

[[noreturn]] void pass_on(const PassedOn& entry, char** argv) {
    const bool is_shared = !entry.shared_program.empty();
    std::string program =
        installed_program("warproom-" + std::string(is_shared ? entry.shared_program : entry.command));
    char** const words = is_shared ? argv : argv + 1;
    words[0] = program.data();
    ::execv(program.c_str(), words);
    throw system_failure(Cause::internal, "Could not start " + program);
}

int carry_out(const std::string& command, char** argv) {
    std::vector<std::string> arguments;
    for (char** argument = argv + 1; *argument != nullptr; ++argument) {
        arguments.emplace_back(*argument);
    }
    if (const auto* entry = std::ranges::find(passed_on, command, &PassedOn::command);
        entry != std::end(passed_on)) {
        pass_on(*entry, argv);
    }
    // These take nvcc's flags and shell commands, which an option parser would misread.
    if (command == "run") {
        return run({arguments.begin() + 1, arguments.end()});
    }
    if (command == "shell") {
        return shell({arguments.begin() + 1, arguments.end()});
    }
    if (command == "compile-on-node") {
        return compile_on_node({arguments.begin() + 1, arguments.end()});
    }
    if (command == "stand-in") {
        return stand_in({arguments.begin() + 1, arguments.end()});
    }
    if (command == supervisor_command) {
        return supervise_embedded_lab();
    }
    if (command == "help") {
        arguments = {"--help"};
    }
    const int status = dispatch(arguments);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
        throw system_failure(Cause::internal, "Could not write the results");
    }
    return status;
}

} // namespace
} // namespace warproom::cli

int main(int argc, char** argv) {
    using namespace warproom::cli;
    occupy_standard_descriptors();
    const std::string_view command = argc > 1 ? argv[1] : "";
    try {
        return carry_out(std::string(command), argv);
    } catch (const WrongUsage& mistake) {
        say(mistake.what());
        return exit_wrong_usage;
    } catch (const std::exception& failure) {
        say(failure.what());
        return command == "run" || command == "shell" ? exit_not_run : exit_failure;
    }
}
