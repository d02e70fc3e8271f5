#pragma once

#include "tests/end_to_end/test_network.hpp"
#include "tests/support/test_service.hpp"

namespace warproom {

/// A real Slurm of one node with two GPUs, whose device files are stand-ins. It lives in a private folder and
/// network namespace, and so does whatever the thread that made it starts meanwhile. Its partitions are `gpu`
/// (the default) and `urgent`, whose jobs pre-empt the others. Its members throw Failure.
class TestCluster {
public:
    /// Empty when one can be started here; otherwise why not.
    static std::string obstacle();

    TestCluster();
    ~TestCluster();

    Path configuration() const { return folder_.path() / "slurm.conf"; }
    Process& controller() { return *controller_; }

    /// What one of Slurm's commands prints.
    std::string ask(const std::string& program, std::vector<std::string> arguments) const;
    /// The ids of the jobs that are pending, running or completing.
    std::vector<std::string> jobs() const;
    /// "RUNNING"
    std::string state_of(std::int64_t job) const;
    /// Another user's work: a job that takes both GPUs. Returns its id.
    std::string occupy(const std::string& partition) const;
    void cancel_all() const;

    std::string logs() const;

private:
    Command command(const std::string& program, std::vector<std::string> arguments) const;
    Process start(const std::string& daemon, std::vector<std::string> arguments) const;

    TestNetwork network_{{"cluster"}};
    TestNetwork::Visit visit_ = network_.visit("cluster");
    TemporaryFolder folder_;
    std::optional<Process> munge_;
    std::optional<Process> controller_;
    std::optional<Process> node_;
};

} // namespace warproom
