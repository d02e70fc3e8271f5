#include "app/cli/launch/launcher.hpp"

#include "app/cli/exit_status.hpp"
#include "app/lab_access/peer.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"
#include "core/protocol/data_path.hpp"
#include "core/protocol/secret.hpp"

#include <poll.h>

#include <csignal>
#include <ctime>
#include <list>
#include <thread>

namespace warproom::cli {
namespace {

using namespace std::chrono_literals;

double seconds_since_boot() {
    timespec now{};
    ::clock_gettime(CLOCK_BOOTTIME, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

/// When the process started, in seconds since boot, by the kernel's hundredths.
double start_time(pid_t process) {
    const double now = seconds_since_boot();
    const std::string stat = read_file("/proc/" + std::to_string(process) + "/stat").value_or("");
    std::size_t field = stat.rfind(')');
    for (int skipped = 0; skipped < 20 && field != std::string::npos; ++skipped) {
        field = stat.find(' ', field + 1);
    }
    if (field == std::string::npos) {
        return now;
    }
    const double ticks = std::strtod(stat.c_str() + field, nullptr) + 0.5;
    return std::min(now, ticks / static_cast<double>(::sysconf(_SC_CLK_TCK)));
}

bool is_beyond_exit_status(Outcome outcome) {
    return outcome == Outcome::gpu_fault || outcome == Outcome::lab_failure ||
           outcome == Outcome::memory_limit || outcome == Outcome::time_limit;
}

/// A parent knows how its child ended; only the library knows whether the device or the lab was the cause.
RunReport complete(RunReport report, const Ending& ending, Outcome cut_short) {
    report.wall_s = ending.wall_s;
    report.exit_code = ending.status.shell_status();
    if (is_beyond_exit_status(report.outcome)) {
        return report;
    }
    if (cut_short != Outcome::ok) {
        report.outcome = cut_short;
    } else if (!ending.status.code) {
        report.outcome = Outcome::crashed;
        report.detail = "The program " + ending.status.describe() + ".";
    } else {
        report.outcome = ending.status.succeeded() ? Outcome::ok : Outcome::failed;
    }
    return report;
}

Admission start_run(HubLink& hub, api::StartRun request, std::optional<DeviceKind> built_for) {
    const bool needs_gpu = built_for == DeviceKind::cuda;
    const std::string mismatch =
        request.program + (needs_gpu ? " was built by nvcc, for a GPU, and cannot run on the CPU device."
                                     : " was built for the CPU device, and cannot run on a GPU.");
    const std::string remedy = " Give its source to 'warproom run', which builds it for the device at hand.";
    if (built_for) {
        const DevicePreference needed = needs_gpu ? DevicePreference::gpu : DevicePreference::cpu;
        if (request.device != DevicePreference::automatic && request.device != needed) {
            throw Failure(Cause::bad_input, mismatch + remedy);
        }
        request.device = needed;
    }
    hub.restart_lab_if_stopped();
    try {
        return hub.call(request);
    } catch (const Failure& failure) {
        if (failure.cause() != Cause::no_device || !built_for) {
            throw;
        }
        hub.call(api::GetBuildTarget{}); // with no device of the other kind either, this says so
        throw Failure(Cause::no_device, mismatch + remedy + " " + failure.what());
    }
}

/// One program's connection.
struct Program {
    Socket socket;
    pid_t id = 0;
    std::string name;
    std::optional<RunId> run;
    RunReport report; ///< the last from its library, or our refusal
    std::atomic<bool> outlives_us = false;
    std::atomic<bool> served = false;
    std::jthread thread;
};

class Launcher {
public:
    Launcher(HubLink& hub, const Launch& launch)
        : hub_(hub), launch_(launch), child_(lead_here(launch.command)),
          acceptor_([this] { accept_programs(); }) {}
    ~Launcher() { stop(); }

    int wait(const Interruptions& interruptions) {
        const Ending ending = child_.wait(interruptions, launch_.time_limit_s, launch_.kind);
        stop();
        if (is_run()) {
            record_child(ending);
        }
        if (ending.timed_out) {
            say("The program was ended at its time limit of " + format_number(*launch_.time_limit_s) + " s.");
            return exit_time_limit;
        }
        if (ending.interruption != 0) {
            return exit_by_signal(ending.interruption);
        }
        if (is_run() && !ending.status.code && ending.status.signal != SIGPIPE) {
            say("The program " + ending.status.describe() + ".");
        }
        // A script that goes on to succeed has dealt with the failure itself.
        const bool lab_failed = lab_failed_child_ || (lab_failed_last_ && !ending.status.succeeded());
        return lab_failed && launch_.kind != Child::Kind::interactive_shell ? exit_not_run
                                                                            : ending.status.shell_status();
    }

private:
    Command lead_here(Command command) const {
        std::string libraries = library_folder();
        if (const char* others = std::getenv("LD_LIBRARY_PATH"); others != nullptr && *others != '\0') {
            libraries += std::string(":") + others;
        }
        command.environment["LD_LIBRARY_PATH"] = libraries;
        command.environment[launcher_variable] = socket_name_;
        return command;
    }

    bool is_run() const { return launch_.kind == Child::Kind::program; }
    bool is_run_child(const Program& program) const { return is_run() && program.id == child_.id(); }

    void accept_programs() {
        for (;;) {
            pollfd watched[]{{listener_.descriptor(), POLLIN, 0}, {stop_.first.descriptor(), POLLIN, 0}};
            ::poll(watched, 2, -1);
            if (watched[1].revents != 0) {
                return;
            }
            programs_.remove_if(
                [&](const Program& program) { return program.served && !is_run_child(program); });
            try {
                auto socket = listener_.accept(0ms);
                if (const auto id = socket ? own_peer(*socket) : std::nullopt) {
                    Program& program = programs_.emplace_back();
                    program.socket = std::move(*socket);
                    program.id = *id;
                    program.thread = std::jthread([this, &program] { attend(program); });
                }
            } catch (const std::exception& failure) {
                say(std::string("Too many programs are running at once. ") + failure.what());
                stop_.first.wait(POLLIN, 1s);
            }
        }
    }

    void attend(Program& program) {
        double started = 0;
        try {
            const auto request = program.socket.receive<AdmissionRequest>(Socket::no_limit);
            started = start_time(program.id);
            program.socket.send(admit(program, request, seconds_since_boot() - started));
            for (;;) {
                const auto report = program.socket.receive<RunReport>(Socket::no_limit);
                program.report.exit_code = report.exit_code;
                if (program.run) {
                    program.report = report;
                }
            }
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): the connection has closed, as all do.
        }
        if (!program.name.empty()) {
            lab_failed_last_ = program.report.outcome == Outcome::lab_failure;
            if (program.id == child_.id() && lab_failed_last_) {
                lab_failed_child_ = true;
            }
            // The node reports a program that is left running.
            if (!is_run_child(program) && !program.outlives_us) {
                record(program, seconds_since_boot() - started);
            }
        }
        program.served = true;
    }

    AdmissionReply admit(Program& program, const AdmissionRequest& request, double age_s) {
        any_program_ = true;
        program.name = is_run_child(program) ? launch_.name : Path(request.program).filename().string();
        if (program.name.empty()) {
            program.name = "program";
        }
        try {
            if (request.version != data_path_version) {
                throw Failure(Cause::protocol,
                              "Warproom has been upgraded. Start this command or shell again.");
            }
            Admission admission = start_run(
                hub_, {.program = program.name, .device = launch_.device, .age_s = age_s}, request.built_for);
            program.run = admission.run;
            if (is_run()) {
                const bool is_cpu = admission.device.ends_with("/cpu");
                say("running on " + admission.device + (is_cpu ? " (CPU device)" : " (GPU)"));
            }
            return admission;
        } catch (const std::exception& failure) {
            program.report = {.outcome = Outcome::lab_failure, .detail = failure.what()};
            return Refusal{failure.what()};
        }
    }

    void record(const Program& program, double wall_s) {
        RunReport report = program.report;
        if (!report.exit_code && !is_beyond_exit_status(report.outcome)) {
            report.outcome = child_.cut_short() == Outcome::ok ? Outcome::crashed : child_.cut_short();
        }
        report.wall_s = report.wall_s.value_or(wall_s);
        hub_.report(program.run, program.name, report);
    }

    void record_child(const Ending& ending) {
        for (const Program& program : programs_) {
            if (is_run_child(program) && !program.name.empty()) {
                hub_.report(program.run, program.name, complete(program.report, ending, child_.cut_short()));
            }
        }
        if (!any_program_) {
            hub_.report(std::nullopt, launch_.name, complete({}, ending, child_.cut_short()));
        }
    }

    /// Returns once every program that has ended is recorded, but for the child of `run`.
    void stop() {
        if (!acceptor_.joinable()) {
            return;
        }
        stop_.second = {};
        acceptor_.join();
        for (Program& program : programs_) {
            pollfd closed{program.socket.descriptor(), POLLRDHUP, 0};
            program.outlives_us = ::poll(&closed, 1, 0) == 0;
            ::shutdown(closed.fd, SHUT_RD); // what it has sent can still be read
        }
        for (Program& program : programs_) {
            program.thread = {};
        }
    }

    HubLink& hub_;
    const Launch& launch_;
    const std::string socket_name_ = "@warproom/launcher/" + random_secret();
    const Socket listener_ = Socket::listen_unix(socket_name_);
    std::pair<Socket, Socket> stop_ = Socket::make_pair();
    Child child_;
    std::list<Program> programs_; ///< the acceptor's until it has stopped
    std::atomic<bool> any_program_ = false;
    std::atomic<bool> lab_failed_child_ = false;
    std::atomic<bool> lab_failed_last_ = false;
    std::jthread acceptor_;
};

} // namespace

int launch(HubLink& hub, const Interruptions& interruptions, const Launch& what) {
    // Without it, programs would quietly load NVIDIA's library and find no GPU.
    if (std::error_code ignored; std::filesystem::is_empty(library_folder(), ignored) || ignored) {
        throw Failure(Cause::not_found, "Warproom's CUDA library is missing from " +
                                            library_folder().string() +
                                            ". Build Warproom with the CUDA Toolkit.");
    }
    return Launcher(hub, what).wait(interruptions);
}

} // namespace warproom::cli
