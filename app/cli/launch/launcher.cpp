#include "app/cli/launch/launcher.hpp"

#include "app/cli/exit_status.hpp"
#include "app/cli/launch/outcomes.hpp"
#include "app/cli/launch/program.hpp"
#include "app/cli/launch/trace_file.hpp"
#include "app/lab_access/peer.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"

#include <poll.h>
#include <unistd.h>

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

/// `allowed` is the person's `--device`, and `wanted` the program's type.
AdmissionReply tell_of_opencl_device(HubLink& hub, DevicePreference allowed, DevicePreference wanted) {
    constexpr auto any = DevicePreference::automatic;
    if (allowed != any && wanted != any && allowed != wanted) {
        return Refusal{"--device rules it out."};
    }
    try {
        hub.call(api::GetBuildTarget{.device = wanted != any ? wanted : allowed, .opencl = true});
    } catch (const Failure& failure) {
        // The request for a slot has more patience with a hub that is away.
        if (failure.cause() != Cause::unreachable) {
            return Refusal{failure.what()};
        }
    }
    return Admission{};
}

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
        if (launch_.trace_file && !any_program_) {
            say("The program made no CUDA call, so it has no timeline.");
        }
        if (ending.timed_out) {
            say("The program was ended at its time limit of " + format_number(*launch_.time_limit_s) + " s.");
            return exit_time_limit;
        }
        if (ending.interruption != 0) {
            return exit_by_signal(ending.interruption);
        }
        if (is_run() && !ending.status.code && ending.status.signal != SIGPIPE &&
            !is_order_to_end(childs_outcome_)) {
            say("The program " + ending.status.describe() + ".");
        }
        // A script that goes on to succeed has dealt with the failure itself.
        const bool blames_last = !status_for(childs_outcome_) && !ending.status.succeeded();
        const auto status = status_for(blames_last ? last_outcome_ : childs_outcome_);
        return status && launch_.kind != Child::Kind::interactive_shell ? *status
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
        // Older loaders add a file's name to this as it stands.
        command.environment["OCL_ICD_VENDORS"] = library_folder() / "opencl/";
        // Khronos's loader, which the toolkit has, would put the platforms named there before ours.
        command.environment["OCL_ICD_FILENAMES"] = std::nullopt;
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
        bool has_left_queue = false;
        try {
            const auto request = program.socket.receive<AdmissionRequest>(Socket::no_limit);
            if (request.only_asks) {
                program.socket.send(tell_of_opencl_device(hub_, launch_.device, request.device));
                program.served = true;
                return;
            }
            if (request.has_trace) {
                program.trace = program.socket.receive_socket(Socket::no_limit);
            }
            started = start_time(program.id);
            const auto reply = admit(program, request, seconds_since_boot() - started);
            has_left_queue = !reply;
            if (program.is_admitted && !request.builds.empty()) {
                program.await_build();
            }
            if (reply) {
                program.follow(*reply);
            }
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): the connection has closed, as all do.
        }
        program.stop_following();
        if (program.is_admitted) {
            save_timelines(program);
        }
        if (!program.name.empty()) {
            last_outcome_ = has_left_queue ? Outcome::ok : program.outcome();
            if (program.id == child_.id()) {
                childs_outcome_ = last_outcome_.load();
            }
            // The node reports a program that is left running.
            if (!is_run_child(program) && !(program.outlives_us && program.is_admitted)) {
                record(program, seconds_since_boot() - started);
                program.request.reset();
            }
        }
        program.served = true;
    }

    /// With `--trace run.json`, device 1's is run.1.json.
    void save_timelines(const Program& program) const {
        save_timeline(program.trace.descriptor(), program.name, program.admission, launch_.trace_file);
        int number = 0;
        for (const Program::Further& device : program.further) {
            std::optional<Path> copy = launch_.trace_file;
            if (copy) {
                copy->replace_extension(std::to_string(++number) + copy->extension().string());
            }
            save_timeline(device.trace.descriptor(), program.name, device.admission, copy);
        }
    }

    /// Empty when the program ended while it waited.
    std::optional<AdmissionReply> admit(Program& program, const AdmissionRequest& request, double age_s) {
        any_program_ = true;
        const bool has_builds = !request.builds.empty();
        program.name =
            is_run_child(program) && !has_builds ? launch_.name : Path(request.program).filename().string();
        if (program.name.empty()) {
            program.name = "program";
        }
        std::optional<AdmissionReply> reply;
        try {
            if (request.version != data_path_version) {
                throw Failure(Cause::protocol,
                              "The program's library speaks version " + std::to_string(request.version) +
                                  " of Warproom's protocol, and this command version " +
                                  std::to_string(data_path_version) +
                                  ". Warproom has been upgraded: start this command or shell again.");
            }
            program.request.emplace(
                hub_,
                api::QueueRun{
                    .key = program.key,
                    .program = program.name,
                    .device = request.device != DevicePreference::automatic ? request.device : launch_.device,
                    .age_s = age_s,
                    .exclusive = launch_.exclusive,
                    .gpus = request.built_for == DeviceKind::opencl || has_builds ? 1 : launch_.gpus,
                    .builds = request.builds},
                request.built_for);
            reply = await_slot(program);
        } catch (const std::exception& failure) {
            program.report = {.outcome = Outcome::lab_failure, .detail = failure.what()};
            reply = Refusal{failure.what()};
        }
        if (program.request) {
            program.run = program.request->run();
            if (!program.is_admitted) {
                program.report.queue_s = program.request->waited_s();
            }
        }
        return reply;
    }

    std::optional<AdmissionReply> await_slot(Program& program) {
        const Child::Pause pause(child_); // also for a script, or a JVM, that waits for this program
        const std::optional<api::Turn> turn = program.request->await(program.socket);
        if (!turn || !turn->admission) {
            program.report = {.outcome = Outcome::cancelled,
                              .detail =
                                  turn ? turn->ended.value() : "It was ended while it waited for a slot."};
            return turn ? std::optional<AdmissionReply>(Refusal{*turn->ended}) : std::nullopt;
        }
        program.is_admitted = true;
        program.admission = *turn->admission;
        if (const std::string& device = turn->admission->device; is_run()) {
            say("running on " + device +
                (device.find("/cpu") != std::string::npos ? " (CPU device)" : " (GPU)"));
        }
        for (const Admission& admission : turn->further) {
            program.further.emplace_back().admission = admission;
            if (is_run()) {
                say("device " + std::to_string(program.further.size()) + " is " + admission.device);
            }
        }
        return *turn->admission;
    }

    void record(const Program& program, double wall_s) {
        const auto completed = [&](RunReport report) {
            if (!report.exit_code && !is_beyond_exit_status(report.outcome)) {
                report.outcome = child_.cut_short() == Outcome::ok ? Outcome::crashed : child_.cut_short();
            }
            report.wall_s = report.wall_s.value_or(wall_s);
            return report;
        };
        for (const Program::Further& device : program.further) {
            hub_.report(device.admission.run, program.name, completed(device.report));
        }
        hub_.report(program.run, program.name, completed(program.report), program.key);
    }

    void record_child(const Ending& ending) {
        for (const Program& program : programs_) {
            if (is_run_child(program) && !program.name.empty()) {
                const RunReport report = complete(program.report, ending, child_.cut_short());
                const bool summarises = program.is_admitted && ::isatty(STDERR_FILENO) != 0;
                if (summarises) {
                    say(summarise(program.admission.device, report));
                }
                for (const Program::Further& device : program.further) {
                    const RunReport own = complete(device.report, ending, child_.cut_short());
                    hub_.report(device.admission.run, program.name, own);
                    if (summarises) {
                        say(summarise(device.admission.device, own));
                    }
                }
                hub_.report(program.run, program.name, report, program.key);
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
    // As their libraries or the hub tell it.
    std::atomic<Outcome> childs_outcome_ = Outcome::ok;
    std::atomic<Outcome> last_outcome_ = Outcome::ok;
    std::jthread acceptor_;
};

} // namespace

int parse_gpus(const std::string& text) {
    const int count = text.size() == 1 ? text[0] - '0' : 0;
    if (count < 1 || count > most_devices) {
        throw WrongUsage("--gpus takes a number of devices from 1 to " + std::to_string(most_devices) +
                         ", not '" + text + "'.");
    }
    return count;
}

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
