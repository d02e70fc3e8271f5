#include "test_cluster.hpp"

#include "core/failure/failure.hpp"
#include "core/protocol/secret.hpp"

#include <csignal>
#include <iterator>
#include <sstream>
#include <thread>

namespace warproom {
namespace {

using namespace std::chrono_literals;

const Path daemons = "/usr/sbin";

std::string describe_cluster(const std::string& folder) {
    std::string text = R"(ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=@/munge.socket
StateSaveLocation=@/state
SlurmdSpoolDir=@/spool
SlurmctldPidFile=@/slurmctld.pid
SlurmdPidFile=@/slurmd.pid
PlugStackConfig=@/plugstack.conf
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=2
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
GresTypes=gpu
NodeName=gpu1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=16 Gres=gpu:2
PartitionName=gpu Nodes=gpu1 Default=YES PriorityTier=1
PartitionName=urgent Nodes=gpu1 PriorityTier=2
)";
    for (std::size_t at = 0; (at = text.find('@', at)) != std::string::npos; at += folder.size()) {
        text.replace(at, 1, folder);
    }
    return text;
}

} // namespace

std::string TestCluster::obstacle() {
    if (!exists(daemons / "slurmctld") || !exists(daemons / "slurmd") || !exists(daemons / "munged")) {
        return "Slurm is not installed.";
    }
    return TestNetwork::obstacle();
}

TestCluster::TestCluster() {
    const Path& folder = folder_.path();
    write_file(configuration(), describe_cluster(folder));
    write_file(folder / "gres.conf",
               "AutoDetect=off\nName=gpu File=" + (folder / "gpu[0-1]").string() + "\n");
    std::filesystem::create_symlink("/dev/null", folder / "gpu0");
    std::filesystem::create_symlink("/dev/zero", folder / "gpu1");
    write_file(folder / "munge.key", random_secret() + random_secret());

    // It wants its socket open to every user, which a private folder is not.
    munge_ = start("munged", {"--foreground", "--force", "--key-file", folder / "munge.key", "--socket",
                              folder / "munge.socket", "--pid-file", folder / "munge.pid", "--seed-file",
                              folder / "munge.seed"});
    eventually([&] { return exists(folder / "munge.socket"); });
    controller_ = start("slurmctld", {"-D", "-c"});
    node_ = start("slurmd", {"-D", "-N", "gpu1"});
    const auto is_idle = [this] {
        std::this_thread::sleep_for(200ms);
        return run_and_capture(command("sinfo", {"--noheader", "--partition=gpu", "--format=%t"})).output ==
               "idle\n";
    };
    if (!eventually(is_idle)) {
        throw Failure(Cause::internal, "Slurm did not start.\n" + logs());
    }
}

TestCluster::~TestCluster() {
    try {
        cancel_all();
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "Jobs may have been left running. %s\n", failure.what());
    }
}

Command TestCluster::command(const std::string& program, std::vector<std::string> arguments) const {
    return {.program = program,
            .arguments = std::move(arguments),
            .environment = {{"SLURM_CONF", configuration()}},
            .folder = folder_.path(),
            .parent_death_signal = SIGKILL};
}

Process TestCluster::start(const std::string& daemon, std::vector<std::string> arguments) const {
    Command started = command(daemons / daemon, std::move(arguments));
    started.input = Redirect::null();
    started.output = Redirect::file(folder_.path() / (daemon + ".log"));
    started.errors_join_output = true;
    started.grouping = Grouping::own_group;
    return Process(started);
}

std::string TestCluster::ask(const std::string& program, std::vector<std::string> arguments) const {
    const Captured answer = run_and_capture(command(program, std::move(arguments)), {}, test_patience);
    if (!answer.status.succeeded()) {
        throw Failure(Cause::internal, program + " " + answer.status.describe() + ": " + answer.errors);
    }
    return answer.output.substr(0, answer.output.find_last_not_of('\n') + 1);
}

std::vector<std::string> TestCluster::jobs() const {
    std::istringstream ids(ask("squeue", {"--noheader", "--sort=i", "--format=%A"}));
    return {std::istream_iterator<std::string>(ids), {}};
}

std::string TestCluster::state_of(std::int64_t job) const {
    return ask("squeue", {"--noheader", "--states=all", "--format=%T", "--jobs=" + std::to_string(job)});
}

std::string TestCluster::occupy(const std::string& partition) const {
    return ask("sbatch", {"--parsable", "--gres=gpu:2", "--time=10", "--output=/dev/null",
                          "--partition=" + partition, "--wrap=sleep 600"});
}

void TestCluster::cancel_all() const {
    controller_->signal(SIGCONT);
    ask("scancel", {"--me"});
    eventually([this] {
        std::this_thread::sleep_for(200ms);
        return jobs().empty();
    });
}

std::string TestCluster::logs() const {
    std::string all;
    for (const std::string daemon : {"munged", "slurmctld", "slurmd"}) {
        all += "== " + daemon + "\n" + read_file(folder_.path() / (daemon + ".log")).value_or("");
    }
    return all;
}

} // namespace warproom
