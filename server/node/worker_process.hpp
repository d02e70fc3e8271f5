#pragma once

#include "core/process/process.hpp"
#include "core/protocol/data_path.hpp"
#include "server/node/control_group.hpp"
#include "server/node/message_reader.hpp"
#include "server/node/offered_devices.hpp"
#include "server/node/turn_seat.hpp"

namespace warproom::node {

/// How a node holds its workers and jobs in.
struct Confinement {
    Path secrets;               ///< what the sandbox must hide
    std::optional<Path> groups; ///< a delegated cgroup
    std::vector<Path> tools;    ///< what jobs may read, beside the system's programs and the toolkit
};

/// A worker as the node holds it, in its sandbox or bare. Only the constructor ever waits.
class WorkerProcess {
public:
    /// Throws Failure. The system kills it when the calling thread ends.
    WorkerProcess(const Path& program, const OwnDevice& device, bool is_opencl,
                  const std::optional<Confinement>& confinement);

    /// Closed by `hang_up`.
    const Socket& control() const { return control_; }
    void hang_up() { control_ = {}; }
    /// Empty until a whole one has arrived. Throws as MessageReader does.
    std::optional<WorkerNotice> read_notice();
    /// Of the worker itself, not its sandbox; 0 until it has spoken.
    pid_t id() const { return id_; }

    /// Readable when `read_printed` has something.
    int printed_descriptor() { return process_->output().get(); }
    /// Keeps the start of what it prints, and drops the rest.
    void read_printed();
    const std::string& printed() const { return printed_; }

    /// For the run that it is about to serve.
    void allow_for(std::uint64_t share_bytes);
    /// Why it must be ended, if it has taken more of the server than a run may.
    std::optional<EndRun> excess() const;

    void kill() const;
    /// Readable once it has exited, and so holds nothing of its device.
    int exit_descriptor() const { return process_->exit_descriptor(); }
    /// After that, says how: "It exited with status 1."
    std::string reap();

private:
    /// The folders in /proc of the worker and of all that it has started.
    std::vector<Path> processes() const;

    bool is_on_cpu_;
    bool is_sandboxed_;
    bool has_children_;
    std::uint64_t own_bytes_; ///< of the server's memory, beside a share of it
    std::uint64_t most_bytes_;
    std::unique_ptr<ControlGroup> group_;
    std::unique_ptr<TurnSeat> seat_;
    std::optional<Process> process_;
    pid_t id_ = 0;
    Socket control_;
    MessageReader reader_{Socket::largest_message};
    std::string printed_;
};

/// 0 if there is no process with this id.
pid_t parent_of(pid_t process);

/// What a process holds of the server's memory, by /proc. Empty if there is none with this id.
std::optional<std::uint64_t> resident_bytes(pid_t process);

} // namespace warproom::node
