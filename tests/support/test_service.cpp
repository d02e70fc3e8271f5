#include "tests/support/test_service.hpp"

#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace warproom {
namespace {

using namespace std::chrono_literals;

/// Empty for a process that has ended.
std::optional<pid_t> parent_of(pid_t process) {
    std::string line;
    std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line);
    std::istringstream after_name(line.substr(line.rfind(')') + 1));
    char state = 'X';
    pid_t parent = 0;
    after_name >> state >> parent;
    return state == 'X' || state == 'Z' ? std::nullopt : std::optional(parent);
}

std::vector<pid_t> children_of(pid_t parent) {
    std::vector<pid_t> found;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        const auto id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
        if (id > 0 && parent_of(id) == parent) {
            found.push_back(id);
        }
    }
    return found;
}

} // namespace

bool eventually(const std::function<bool()>& condition, std::chrono::milliseconds limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(20ms);
    }
    return true;
}

Command command_in(const Home& home, const std::string& program, std::vector<std::string> arguments) {
    return {
        .program = installed_program(program),
        .arguments = std::move(arguments),
        .environment = {{home_variable, home.root().value().string()}, {"WARPROOM_LAUNCHER", std::nullopt}},
        .input = Redirect::null(),
        .parent_death_signal = SIGKILL};
}

bool is_alive(pid_t process) {
    return parent_of(process).has_value();
}

TestService::TestService(std::string kind, Home home, std::vector<std::string> arguments)
    : kind_(std::move(kind)), home_(std::move(home)),
      log_(make_private_folder(home_.root().value()) / (kind_ + ".log")),
      command_(command_in(home_, "warproom-" + kind_, std::move(arguments))) {
    command_.output = Redirect::file(log_);
    command_.errors_join_output = true;
}

void TestService::launch() {
    process_.reset();
    std::filesystem::remove(log_);
    process_.emplace(command_);
}

void TestService::await_ready() {
    const auto is_ready = [this] { return ("\n" + log()).find("\nready") != std::string::npos; };
    eventually([&] { return is_ready() || process().wait_for(0ms); });
    if (!is_ready()) {
        throw Failure(Cause::internal, "The " + kind_ + " did not become ready. It printed:\n" + log());
    }
}

void TestService::start() {
    launch();
    await_ready();
}

ExitStatus TestService::stop() {
    return process().stop(test_patience);
}

void TestService::kill() {
    process().signal(SIGKILL);
    process().wait();
}

std::string TestService::log() const {
    return read_file(log_).value_or("");
}

std::vector<pid_t> TestService::children() const {
    std::vector<pid_t> found = children_of(process_.value().id());
    for (pid_t& child : found) {
        std::string name;
        std::ifstream("/proc/" + std::to_string(child) + "/comm") >> name;
        if (const std::vector<pid_t> inside = name == "bwrap" ? children_of(child) : std::vector<pid_t>();
            !inside.empty()) {
            child = inside.front();
        }
    }
    return found;
}

} // namespace warproom
