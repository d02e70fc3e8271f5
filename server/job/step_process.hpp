#pragma once

#include "core/process/process.hpp"
#include "gpu/transport/job/folder.hpp"
#include "server/job/keeper.hpp"

namespace warproom::job {

/// A step as the runner holds it: its keeper, in the sandbox if the node has one, and its three streams.
class StepProcess {
public:
    /// Returns as the command starts. Throws Failure, saying why the lab could not start it.
    StepProcess(const ServeJob& job, const Folder& folder, Step step);
    StepProcess(const StepProcess&) = delete;
    StepProcess& operator=(const StepProcess&) = delete;
    /// Nothing of the step is left after this.
    ~StepProcess();

    /// Whether the system has killed a process of the step for the memory that they took.
    bool ran_out_of_memory() const { return count_memory_kills() > memory_kills_; }
    /// What the program then reads is the end of its input.
    void end_input();

    Socket keeper;
    // None of these blocks.
    Descriptor input;
    Descriptor output;
    Descriptor errors;
    // The keeper's listeners.
    Socket launcher;
    Socket port;
    int port_number = 0;

private:
    void start(const ServeJob& job, const Step& step);
    std::uint64_t count_memory_kills() const;

    std::string control_group_;
    std::uint64_t memory_kills_;
    bool input_is_terminal_;
    std::optional<Process> process_;
};

} // namespace warproom::job
