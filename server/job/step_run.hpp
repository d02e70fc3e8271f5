#pragma once

#include "gpu/transport/job/link.hpp"
#include "server/job/worker_relay.hpp"

namespace warproom::job {

/// What a runner has of its job.
struct Job {
    const Socket& node;
    ServeJob order;
    Link<News, Request> client;
    Folder folder;
    std::optional<EndRun> ending; ///< once the node has ended it, or the client has gone
    bool has_client = true;
};

/// One step, from its start until nothing of it is left: its streams, its limits and its workers.
class StepRun {
public:
    /// Throws Failure as StepProcess does.
    StepRun(Job& job, const Step& step);

    /// Throws Failure if the node has gone.
    StepEnded follow();
    /// After that, if the step returns files: those that it wrote to.
    Folder& changes() { return changes_; }

private:
    void hear_client();
    void take(Request& request);
    void hear_node();
    void hear_keeper();
    void feed_input();
    bool relay_output(Descriptor& stream, bool is_error);
    void keep_time(node::PollRound& round);
    void stop(const EndRun& why, int signal);
    RunReport conclude() const;

    Job& job_;
    const Step& step_;
    StepProcess process_;
    WorkerRelay relay_;
    node::Time started_ = node::Clock::now();
    node::Time heartbeat_at_;
    std::optional<std::string> input_; ///< not yet written
    std::uint64_t printed_ = 0;
    std::optional<EndRun> stopped_;
    std::optional<node::Time> give_up_at_;
    std::optional<Exited> exited_;
    Folder changes_;
};

} // namespace warproom::job
