#include "app/cli/shell/stand_in.hpp"

#include "app/cli/exit_status.hpp"
#include "app/cli/server/server_run.hpp"
#include "app/cli/shell/build_commands.hpp"
#include "app/shell_hook/variables.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"
#include "core/process/capture.hpp"

#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace warproom::cli {
namespace {

using Arguments = std::vector<std::string>;

/// What was started.
struct Call {
    Path file;
    std::string first_word;
    Arguments words;
};

std::string shell_target() {
    const char* target = std::getenv(shell_target_variable);
    return target != nullptr ? target : "";
}

[[noreturn]] void become(Call call) {
    ::setenv(stood_in_variable, std::to_string(::getpid()).c_str(), 1);
    std::vector<char*> pointers{call.first_word.data()};
    for (std::string& word : call.words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    ::execv(call.file.c_str(), pointers.data());
    throw system_failure(Cause::internal, "Could not start " + call.file.string());
}

int oldest_architecture(const Path& nvcc) {
    std::istringstream names(
        run_and_capture(
            {.program = nvcc, .arguments = {"--list-gpu-arch"}, .environment = {{shell_variable, {}}}})
            .output);
    long oldest = 0;
    for (std::string name; names >> name;) {
        const long number = std::strtol(name.c_str() + name.find('_') + 1, nullptr, 10);
        oldest = oldest == 0 ? number : std::min(oldest, number);
    }
    return static_cast<int>(oldest);
}

[[noreturn]] void become_nvcc(Call call) {
    call.words = link_shared(std::move(call.words));
    if (shell_target() == "cpu" && !needs_nvidias_nvcc(call.words)) {
        const Path compiler = installed_program("warproom-cpu-compiler");
        become({compiler, compiler, call.words});
    }
    std::istringstream target(shell_target());
    const std::vector<int> lab(std::istream_iterator<int>(target), {});
    NvccCommand command = fit_architectures(call.words, lab, [&] { return oldest_architecture(call.file); });
    if (!command.dropped.empty()) {
        say("This nvcc no longer builds for " + join(command.dropped) + ", so that is left out" +
            (lab.empty() ? "." : ", and the program is built for the lab's GPUs."));
    }
    call.words = std::move(command.words);
    become(std::move(call));
}

ServerRun on_gpu(const std::string& tool, const Arguments& words) {
    return {.launch = {.command = {.program = tool, .arguments = words},
                       .name = tool,
                       .device = DevicePreference::gpu,
                       .exclusive = std::getenv(shell_exclusive_variable) != nullptr}};
}

int run_remotely(const ServerRun& what) {
    try {
        HubLink hub(Home::current());
        return run_on_server(hub, what);
    } catch (const Failure& failure) {
        say(failure.what());
        return exit_not_run;
    }
}

/// The script or command that Python is given, if it can be read beforehand.
std::pair<std::string, std::optional<Path>> find_python_source(const Arguments& words) {
    for (auto word = words.begin(); word != words.end() && *word != "-m"; ++word) {
        if (*word == "-c") {
            return {word + 1 != words.end() ? word[1] : "", std::nullopt};
        }
        if (std::error_code ignored;
            !word->starts_with('-') && std::filesystem::is_regular_file(*word, ignored)) {
            return {::access(word->c_str(), R_OK) == 0 ? read_file(*word).value_or("") : "", *word};
        }
    }
    return {};
}

int stand_in_for_python(Call call) {
    const auto [source, script] = find_python_source(call.words);
    if (shell_target() == "cpu" || !python_needs_gpu(source)) {
        become(std::move(call));
    }
    ServerRun what = on_gpu("python3", call.words);
    if (script) {
        what.programs = {*script};
        what.launch.name = script->filename();
    }
    return run_remotely(what);
}

int stand_in_for_tool(const std::string& tool, const Arguments& words) {
    if (shell_target() == "cpu") {
        say(tool + " needs a GPU, and programs in this shell run on the CPU device." +
            (tool == "compute-sanitizer" ? " To find their mistakes, use 'warproom run --check FILE.cu'."
                                         : ""));
        return exit_not_run;
    }
    ServerRun what = on_gpu(tool, words);
    what.uses_folder = tool != "nvidia-smi";
    const auto is_given = [&](std::string_view option) {
        return std::ranges::any_of(words, [&](const std::string& word) {
            return word.starts_with(option) && (word.size() == option.size() || word[option.size()] == '=');
        });
    };
    if (tool == "ncu" && !words.empty() && !is_given("--import") && !is_given("-i")) {
        // A GPU has one set of counters, and its clocks are not one student's to change.
        what.launch.exclusive = true;
        if (!is_given("--clock-control")) {
            what.launch.command.arguments.insert(what.launch.command.arguments.begin(),
                                                 "--clock-control=none");
        }
    }
    return run_remotely(what);
}

} // namespace

int stand_in(const Arguments& arguments) {
    if (arguments.size() < 2) {
        throw WrongUsage("'warproom stand-in' is started by 'warproom shell'. Run that.");
    }
    Call call{arguments[0], arguments[1], {arguments.begin() + 2, arguments.end()}};
    const std::string name = Path(call.first_word).filename();
    if (name == "nvcc") {
        become_nvcc(std::move(call));
    }
    if (name.starts_with("ld")) {
        call.words = link_shared(open_response_files(call.words));
        become(std::move(call));
    }
    return name.starts_with("python") ? stand_in_for_python(std::move(call))
                                      : stand_in_for_tool(name, call.words);
}

} // namespace warproom::cli
