#pragma once

#include "core/home/home.hpp"
#include "core/process/capture.hpp"

#include <functional>

namespace warproom {

/// Long enough for a busy machine; only a failing test waits it out.
inline constexpr std::chrono::seconds test_patience{60};

/// Whether `condition` comes to hold within the limit.
bool eventually(const std::function<bool()>& condition, std::chrono::milliseconds limit = test_patience);

inline bool mentions(const std::string& text, const std::string& words) {
    return text.find(words) != std::string::npos;
}

/// One of Warproom's programs, in `home`, and killed if the test dies.
Command command_in(const Home& home, const std::string& program, std::vector<std::string> arguments);

/// A hub, node or agent in a home of its own, with its output in a file.
class TestService {
public:
    /// `kind` is "hub", "node" or "agent". It is not started yet.
    TestService(std::string kind, Home home, std::vector<std::string> arguments);

    /// For the next start.
    Command& command() { return command_; }
    const Home& home() const { return home_; }
    Process& process() { return process_.value(); }

    /// Starts it, again if need be, and does not wait.
    void launch();
    /// Throws Failure, with the log, if it ends or stays silent.
    void await_ready();
    /// `launch` and `await_ready`.
    void start();
    /// SIGTERM.
    ExitStatus stop();
    /// SIGKILL.
    void kill();

    /// Its stdout and stderr since the last launch.
    std::string log() const;
    /// A node's workers.
    std::vector<pid_t> children() const;

private:
    std::string kind_;
    Home home_;
    Path log_;
    Command command_;
    std::optional<Process> process_;
};

/// False for a process that has ended, even if nobody has reaped it.
bool is_alive(pid_t process);

} // namespace warproom
