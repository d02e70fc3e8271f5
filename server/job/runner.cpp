#include "server/job/runner.hpp"

#include "core/home/installation.hpp"
#include "core/lab/language.hpp"
#include "core/lab/pool_rules.hpp"
#include "server/job/step_run.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace warproom::job {
namespace {

using namespace std::chrono_literals;
using node::Clock;
using Seconds = std::chrono::duration<double>;

constexpr std::uint64_t most_output = std::uint64_t{1} << 30;
/// With which `warproom compile-on-node` says that it has no compiler.
constexpr int no_compiler_status = 125;

/// A PC that was switched off closes nothing, but stops acknowledging the heartbeats.
Socket impatient(Socket client) {
    const unsigned limit_ms = 60'000;
    ::setsockopt(client.descriptor(), IPPROTO_TCP, TCP_USER_TIMEOUT, &limit_ms, sizeof limit_ms);
    return client;
}

std::string explain_missing_compiler(const Build& build, const DeviceDescription& device) {
    switch (language_of(build.sources, build.flags)) {
    case Language::opencl:
        return "The server cannot compile OpenCL programs. Its admin must install the packages 'g++' and "
               "'ocl-icd-opencl-dev'.";
    case Language::java:
        return "The server cannot compile Java programs. Its admin must install a JDK, 17 or later (the "
               "package 'default-jdk-headless'), and Warproom's jar.";
    case Language::cuda:
        break;
    }
    return "The server cannot compile for " + device.name + ". Its admin must install the CUDA Toolkit and " +
           (device.kind == DeviceKind::cpu ? "clang 19." : "g++.");
}

class Runner {
public:
    Runner(const Socket& node, const ServeJob& order, Socket client)
        : job_{node, order, {Channel::Side::worker, impatient(std::move(client)), order.run_key}} {}

    RunReport serve() {
        try {
            job_.client.queue(Welcome{.device = job_.order.device});
            while (std::optional<Request> request = next_request()) {
                std::visit([this](auto& asked) { this->carry_out(asked); }, *request);
            }
        } catch (const Failure& failure) {
            if (failure.cause() == Cause::unreachable) {
                job_.has_client = false; // which is how a job usually ends
            } else {
                job_.client.queue(Refusal{failure.what()});
                report_.outcome = Outcome::failed;
                report_.detail = failure.what();
            }
        }
        if (job_.ending) {
            job_.client.queue(*job_.ending);
            report_.outcome = job_.ending->outcome;
            report_.detail = job_.ending->reason;
        }
        report_.wall_s = Seconds(Clock::now() - started_).count();
        return report_;
    }

    /// Closing with bytes unread would reset the connection, and might lose the last words.
    void part() {
        try {
            const auto deadline = Clock::now() + 2s;
            while (job_.has_client && Clock::now() < deadline) {
                job_.client.send_some();
                if (!job_.client.receive()) {
                    job_.client.socket().wait(job_.client.events(), 100ms);
                }
            }
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): the client has closed, as it should
        }
    }

private:
    /// Empty once the job has been ended.
    std::optional<Request> next_request() {
        const node::Time since = Clock::now();
        while (!job_.ending) {
            if (std::optional<Request> request = job_.client.receive()) {
                return request;
            }
            await_client();
            if (const auto limit = job_.order.idle_s;
                limit && Seconds(Clock::now() - since).count() > *limit) {
                job_.ending = {Outcome::time_limit,
                               "The run was ended, as it had been idle for " + format_duration(*limit) + "."};
            }
        }
        return std::nullopt;
    }

    /// Sends what it can, and waits a little for the client or the node.
    void await_client(bool wants_request = true) {
        job_.client.send_some();
        if (!wants_request && job_.client.is_sent()) {
            return;
        }
        node::PollRound round;
        round.watch(job_.client.socket().descriptor(), wants_request ? job_.client.events() : short{POLLOUT},
                    [] {});
        round.watch(job_.node.descriptor(), POLLIN, [this] {
            if (const auto order = job_.node.receive<Order>(10s); std::holds_alternative<EndRun>(order)) {
                job_.ending = std::get<EndRun>(order);
            }
        });
        round.wake_by(Clock::now() + 1s);
        round.wait();
    }

    void carry_out(FilePart& part) { job_.folder.add(std::move(part)); }
    // These were on their way when the last step ended.
    static void carry_out(const Input& /*input*/) {}
    static void carry_out(const Interrupt& /*interrupt*/) {}

    void carry_out(const Build& build) {
        check_path(build.program);
        const DeviceDescription& device = job_.order.device;
        const Path warproom = installed_program("warproom-job").replace_filename("warproom");
        Step step{.command = {warproom, "compile-on-node", std::to_string(device.architecture),
                              build.checked ? "checked" : "plain", build.program},
                  .time_limit_s = build.time_limit_s,
                  .returns_files = true,
                  .folder = build.folder};
        step.command.insert(step.command.end(), build.sources.begin(), build.sources.end());
        step.command.insert(step.command.end(), build.flags.begin(), build.flags.end());

        auto [ended, files] = run(step);
        RunReport& report = ended.report;
        const auto program =
            std::ranges::find(files, (Path(build.folder) / build.program).string(), &File::path);
        if (report.outcome == Outcome::ok && program != files.end()) {
            job_.folder.add({std::move(*program)});
        } else if (report.exit_code == no_compiler_status || report.exit_code == 127) {
            report.outcome = Outcome::lab_failure;
            report.detail = explain_missing_compiler(build, device);
        } else if (report.outcome != Outcome::lab_failure && report.outcome != Outcome::cancelled) {
            report.detail = report.outcome == Outcome::ok           ? "The program is too large."
                            : report.outcome == Outcome::time_limit ? "Compiling took too long."
                            : report.detail.empty()                 ? "The program did not compile."
                                                                    : report.detail;
            report.outcome = Outcome::compile_error;
        }
        report.exit_code.reset();
        ended.left_out.clear();
        finish(std::move(ended));
    }

    void carry_out(Step& step) {
        step.most_output = std::min(step.most_output, most_output);
        auto [ended, files] = run(step);
        for (const File& file : files) {
            const auto sent = job_.folder.files().find(file.path);
            if (job_.has_client &&
                (sent == job_.folder.files().end() || sent->second.content != file.content)) {
                send_in_parts(file, [this](FilePart part) { send_part(std::move(part)); });
            }
        }
        finish(std::move(ended));
    }

    void send_part(FilePart part) {
        job_.client.queue(std::move(part));
        while (job_.client.is_full()) {
            await_client(false);
        }
    }

    void check(const Step& step) const {
        if (step.command.empty() || step.command.front().empty()) {
            throw Failure(Cause::bad_input, "A step needs a command.");
        }
        if (step.time_limit_s && !(*step.time_limit_s > 0)) {
            throw Failure(Cause::bad_input, "A step's time limit must be above 0.");
        }
        if (step.way == Way::direct && job_.order.device.kind != DeviceKind::cuda) {
            throw Failure(Cause::bad_input, "That needs a GPU, and the run has the CPU device.");
        }
        if (!step.folder.empty()) {
            check_path(step.folder);
        }
    }

    std::pair<StepEnded, std::vector<File>> run(const Step& step) {
        check(step);
        std::optional<StepRun> running;
        try {
            running.emplace(job_, step);
        } catch (const Failure& failure) {
            return {{.report = {.outcome = Outcome::lab_failure, .detail = failure.what()}}, {}};
        }
        StepEnded ended = running->follow();
        return {std::move(ended), running->changes().take_files()};
    }

    void finish(StepEnded ended) {
        add_figures(report_, ended.report);
        report_.outcome = ended.report.outcome;
        report_.exit_code = ended.report.exit_code;
        report_.detail = ended.report.detail;
        job_.client.queue(std::move(ended));
    }

    Job job_;
    node::Time started_ = Clock::now();
    RunReport report_{.outcome = Outcome::cancelled, .detail = "The run ended before anything was started."};
};

} // namespace

void run_job(const Socket& node) {
    const auto order = std::get<ServeJob>(node.receive<Order>(10s));
    Socket client = node.receive_socket(10s);
    std::optional<Runner> runner;
    try {
        runner.emplace(node, order, std::move(client));
    } catch (const Failure& failure) {
        node.send(Notice(RunEnded{{.outcome = Outcome::cancelled, .detail = failure.what()}}));
        return;
    }
    node.send(Notice(RunEnded{runner->serve()}));
    runner->part();
}

} // namespace warproom::job
