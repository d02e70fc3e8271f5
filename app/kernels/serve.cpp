#include "app/kernels/serve.hpp"

#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"
#include "core/lab/stated_needs.hpp"
#include "core/process/become.hpp"
#include "core/protocol/data_path.hpp"
#include "gpu/transport/socket.hpp"
#include "gpu/workloads/compute/messages.hpp"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <map>

namespace warproom::compute {
namespace {

std::vector<DeviceKind> builds_for(const std::string& backend) {
    if (backend == "cuda") {
        return {DeviceKind::cuda, DeviceKind::cpu};
    }
    // The CPU device is there to get CUDA right, and OpenCL on the same processor is much quicker.
    return backend == "opencl" ? std::vector{DeviceKind::opencl}
                               : std::vector{DeviceKind::cuda, DeviceKind::opencl, DeviceKind::cpu};
}

const char* build_named(DeviceKind kind) {
    return kind == DeviceKind::cuda  ? "kernels-cuda"
           : kind == DeviceKind::cpu ? "kernels-cuda-cpu"
                                     : "kernels-opencl";
}

/// False if the program that wanted the device has gone first.
bool await_reply(const Socket& launcher, bool has_program) {
    pollfd watched[]{{launcher.descriptor(), POLLIN, 0},
                     {has_program ? service_descriptor : -1, POLLRDHUP, 0}};
    while (::poll(watched, 2, -1) <= 0) {
    }
    return watched[1].revents == 0;
}

} // namespace

int serve(cli::Words words) {
    std::map<std::string, std::string> given{
        {"--device", "auto"}, {"--backend", "auto"}, {"--program", "kernels"}, {"--task", ""}};
    bool exclusive = false;
    while (!words.empty() && !words.take_flag("--")) {
        const bool is_option = std::ranges::any_of(given, [&](auto& entry) {
            const auto value = words.take_option(entry.first);
            entry.second = value.value_or(entry.second);
            return value.has_value();
        });
        if (!is_option && !words.take_flag("--exclusive")) {
            throw cli::WrongUsage("This Warproom does not know '" + words.peek() +
                                  "', so it is older than the library that started it. Upgrade it.");
        }
        exclusive = exclusive || !is_option;
    }
    std::string& device = given["--device"];
    if (!from_string<DevicePreference>(device)) {
        const char* needs = std::getenv(needs_variable);
        ::setenv(needs_variable, (std::string(needs != nullptr ? needs : "") + ",device=" + device).c_str(),
                 1);
        device = "auto";
    }

    const Path self = installed_program("warproom-kernels");
    std::vector<std::string> command{self};
    if (const char* launcher = std::getenv(launcher_variable);
        launcher == nullptr || *launcher == '\0' || exclusive) {
        command = {installed_program("warproom"), "run", self, "--"};
        if (exclusive) {
            command.insert(command.begin() + 2, "--exclusive");
        }
    }
    // The launcher keeps a history for each set of arguments, which is all that the task is for.
    command.insert(command.end(),
                   {"choose", given["--program"], given["--task"], device, given["--backend"]});
    while (!words.empty()) {
        command.push_back(words.take());
    }
    become(command);
}

int choose(const std::vector<std::string>& arguments) {
    constexpr std::size_t own_words = 4;
    const char* path = std::getenv(launcher_variable);
    if (arguments.size() < own_words || path == nullptr) {
        throw cli::WrongUsage(
            "'choose' is a step of 'warproom kernels serve'. See 'warproom kernels --help'.");
    }
    Socket launcher;
    try {
        launcher = Socket::connect_unix(path);
    } catch (const Failure&) {
        throw Failure(Cause::unassigned,
                      "The 'warproom run' or 'warproom shell' that started this program has "
                      "ended. Start the program again from a new one.");
    }
    launcher.send(AdmissionRequest{
        .program = arguments[0].substr(0, 200),
        .device = from_string<DevicePreference>(arguments[2]).value_or(DevicePreference::automatic),
        .builds = builds_for(arguments[3])});
    if (!await_reply(launcher, arguments.size() == own_words)) {
        return cli::exit_failure;
    }
    const auto reply = launcher.receive<AdmissionReply>(Socket::no_limit);
    if (const auto* refusal = std::get_if<Refusal>(&reply)) {
        cli::say(refusal->reason);
        return cli::exit_not_run;
    }
    const auto& admission = std::get<Admission>(reply);
    // A job has its device before its program starts.
    if (const char* needs = std::getenv(needs_variable);
        needs != nullptr && parse_needs(needs).device.value_or(admission.device) != admission.device) {
        cli::say("This run is on the server, and has " + admission.device + ", whichever device it names.");
    }

    ::fcntl(launcher.descriptor(), F_SETFD, 0);
    ::setenv(launcher_variable, ("&" + std::to_string(launcher.descriptor())).c_str(), 1);
    std::vector<std::string> command{library_folder() / "programs" / build_named(admission.built_for),
                                     admission.device, installed_program("warproom")};
    command.insert(command.end(), arguments.begin() + own_words, arguments.end());
    become(command);
}

} // namespace warproom::compute
