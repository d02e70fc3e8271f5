#pragma once

#include "core/protocol/job_messages.hpp"
#include "server/node/worker_process.hpp"

namespace warproom::node {

/// A job's runner as the node holds it. Only the constructor waits, and that only for the runner's exec.
class JobProcess {
public:
    struct Heard {
        job::Notice notice;
        Socket program; ///< that of a WantWorker
    };

    /// Gives the runner a descriptor of its own for `client`. Throws Failure.
    JobProcess(job::ServeJob order, const Socket& client, const std::optional<Confinement>& confinement);

    /// Negative once the runner has hung up.
    int control_descriptor() const { return control_.descriptor(); }
    /// Empty until a whole notice has arrived.
    std::optional<Heard> hear();
    /// A runner that does not listen is killed.
    void tell(const job::Order& order) const;

    /// Of the memory that NVML has found each process to hold, what the job's own hold.
    std::uint64_t own_part(const std::map<pid_t, std::uint64_t>& gpu_bytes) const;

    /// Its step dies with it.
    void kill() const;
    int exit_descriptor() const { return process_->exit_descriptor(); }
    ExitStatus reap() { return process_->wait(); }

private:
    std::unique_ptr<ControlGroup> group_;
    std::optional<Process> process_;
    Socket control_;
    MessageReader reader_{Socket::largest_message};
    std::optional<job::Notice> without_socket_;
};

} // namespace warproom::node
