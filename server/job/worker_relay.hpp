#pragma once

#include "server/job/step_process.hpp"
#include "server/node/message_reader.hpp"
#include "server/node/poll_round.hpp"

#include <list>

namespace warproom::job {

/// Adds the figures of `part` to those of `sum`.
void add_figures(RunReport& sum, const RunReport& part);

/// Plays the launcher and the node's port to the programs of a step, and passes their connections to the node
/// for a worker, one program at a time. It trusts nothing that they send, and never waits for them.
class WorkerRelay {
public:
    WorkerRelay(const Socket& node, const DeviceDescription& device, const StepProcess& step, bool is_fresh);

    void prepare(node::PollRound& round);
    void hear(const WorkerGiven&);
    void hear(const WorkerDone& done);
    /// For when the step's programs have ended.
    void close();

    /// Whether the node has yet to say how a worker's run ended.
    bool has_worker() const { return has_worker_; }
    /// For workers, so far.
    node::Duration waited() const;
    /// The sums of the workers' figures. Its outcome is `ok` unless a device or the lab ended a program.
    RunReport report() const;

private:
    struct Caller {
        Socket socket; ///< closed once it has been dealt with
        bool is_at_port = false;
        node::MessageReader reader{Socket::largest_message};
        bool has_asked = false;
        std::optional<DeviceKind> build; ///< the one that it was told to start
        bool is_opencl = false;          ///< at the port, by its ticket
        bool owes_descriptor = false;    ///< of its trace, which nobody here reads
    };

    void accept(const Socket& listener, bool is_at_port);
    bool listen_to(Caller& caller);
    void answer(Caller& caller, ByteView message);
    void answer_request(Caller& caller, const AdmissionRequest& request) const;
    AdmissionReply reply_to(const std::vector<DeviceKind>& builds, DevicePreference type) const;
    void pass_on(Caller& caller, bool is_lane);

    const Socket& node_;
    const DeviceDescription& device_;
    const StepProcess& step_;
    bool is_fresh_;
    Admission admission_;
    std::string opencl_ticket_; ///< a knock says nothing else of the worker that it needs
    std::list<Caller> callers_;
    bool is_closed_ = false;
    bool has_worker_ = false;
    std::optional<node::Time> waiting_since_;
    node::Duration waited_{};
    node::Time remind_at_;
    RunReport report_;
    bool connection_broke_ = false;
    std::optional<std::string> complaint_; ///< of a program's library, about the lab
};

} // namespace warproom::job
