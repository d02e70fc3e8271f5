#pragma once

#include "core/process/descriptor.hpp"

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warproom {

/// What a child's stdin, stdout or stderr is connected to. The default is ours.
struct Redirect {
    enum class Kind { inherit, pipe, file, descriptor };

    static Redirect pipe() { return {.kind = Kind::pipe}; }
    /// Output is appended; a new file is private to the user.
    static Redirect file(std::filesystem::path name) { return {.kind = Kind::file, .path = std::move(name)}; }
    static Redirect null() { return file("/dev/null"); }
    /// A copy of one of our descriptors.
    static Redirect to(int number) { return {.kind = Kind::descriptor, .descriptor = number}; }

    Kind kind = Kind::inherit;
    std::filesystem::path path;
    int descriptor = -1;
};

enum class Grouping {
    ours,
    own_group,   ///< out of reach of the terminal's Ctrl-C; `signal` reaches its children too
    own_session, ///< as above, with no terminal and none of our other descriptors: for services
};

/// Changes to the environment; an empty value removes the variable.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

struct Command {
    std::filesystem::path program; ///< looked for in our PATH unless it holds a '/'
    std::vector<std::string> arguments;
    EnvironmentChanges environment;
    std::filesystem::path folder; ///< empty for ours
    Redirect input;
    Redirect output;
    Redirect errors;
    bool errors_join_output = false; ///< as `2>&1`
    int descriptor_3 = -1;           ///< one of ours, which the child gets as number 3
    Grouping grouping = Grouping::ours;
    /// The child is sent this signal when the thread that started it ends, however it ends.
    int parent_death_signal = 0;
};

struct ExitStatus {
    std::optional<int> code; ///< empty when a signal killed it
    int signal = 0;

    bool succeeded() const { return code == 0; }
    /// As a shell reports it: 128 + signal for a killed process.
    int shell_status() const { return code.value_or(128 + signal); }
    /// "exited with status 1", "was killed by signal 9 (Killed)"
    std::string describe() const;
};

/// The executable file that `name` means in PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// A child process. One that is still running is killed on destruction, unless it has been detached.
/// It starts with no signal blocked, and none ignored but an inherited SIGHUP. For one thread at a time.
class Process {
public:
    /// Returns once the program is executing. Throws Failure (not_found or internal) if it cannot be.
    explicit Process(const Command& command);
    Process(Process&& other) noexcept;
    Process& operator=(Process&& other) noexcept;
    ~Process();

    pid_t id() const { return id_; }
    /// Becomes readable once the process has ended.
    int exit_descriptor() const { return exit_.get(); }

    /// Our ends of the pipes that the command asked for. They block.
    Descriptor& input() { return input_; }
    Descriptor& output() { return output_; }
    Descriptor& errors() { return errors_; }

    ExitStatus wait();
    /// Empty if it is still running; a limit of 0 only looks.
    std::optional<ExitStatus> wait_for(std::chrono::milliseconds limit);
    /// Whether it is suspended, as by SIGSTOP.
    bool is_stopped() const;
    /// Does nothing once a wait has seen the end, so it never reaches a stranger with the same id.
    void signal(int number) const;
    /// SIGTERM, then SIGKILL if it has not ended within `grace`.
    ExitStatus stop(std::chrono::milliseconds grace);
    /// Lets it outlive this object.
    void detach();

private:
    void swap(Process& other) noexcept;

    pid_t id_ = 0;
    bool leads_group_ = false;
    std::optional<ExitStatus> status_;
    Descriptor exit_;
    Descriptor input_;
    Descriptor output_;
    Descriptor errors_;
};

} // namespace warproom
