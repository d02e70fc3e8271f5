#include "app/cli/server/server_run.hpp"

#include "app/cli/launch/outcomes.hpp"
#include "app/cli/launch/slot_request.hpp"
#include "app/cli/server/parcel.hpp"
#include "app/terminal/output.hpp"
#include "core/protocol/secret.hpp"
#include "gpu/transport/job/job_client.hpp"

#include <poll.h>

#include <algorithm>
#include <sstream>

namespace warproom::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::size_t most_attics = 10;

/// Takes Ctrl-C for as long as there is no program to pass it to.
class Vigil {
public:
    Vigil(const Interruptions& interruptions, std::stop_source stop, std::atomic<int>& signal)
        : thread_([&, this, stop = std::move(stop)]() mutable {
              for (pollfd watched[]{{interruptions.descriptor(), POLLIN, 0},
                                    {end_.first.descriptor(), POLLIN, 0}};
                   signal == 0 && watched[1].revents == 0;) {
                  ::poll(watched, std::size(watched), -1);
                  signal = interruptions.take().value_or(Interruptions::Signal{}).number;
              }
              if (signal != 0) {
                  stop.request_stop();
                  alarm_.second = {};
              }
          }) {}
    Vigil(const Vigil&) = delete;
    Vigil& operator=(const Vigil&) = delete;
    ~Vigil() { end_.second = {}; }

    /// Its other end is closed at a signal.
    const Socket& alarm() const { return alarm_.first; }

private:
    std::pair<Socket, Socket> end_ = Socket::make_pair();
    std::pair<Socket, Socket> alarm_ = Socket::make_pair();
    std::jthread thread_;
};

/// Where the files that this run replaces are kept. Only the last few runs' are.
Path new_attic(RunId run) {
    const Path all = Home::current().cache_folder() / "replaced";
    std::error_code ignored;
    std::vector<std::pair<fs::file_time_type, Path>> attics;
    for (const auto& entry : fs::directory_iterator(all, ignored)) {
        attics.emplace_back(entry.last_write_time(ignored), entry.path());
    }
    std::ranges::sort(attics, std::greater());
    for (std::size_t index = most_attics; index < attics.size(); ++index) {
        fs::remove_all(attics[index].second, ignored);
    }
    return all / ("run-" + std::to_string(number(run)));
}

/// A job in the background would be stopped for reading its terminal.
bool may_read_input() {
    const pid_t foreground = ::tcgetpgrp(STDIN_FILENO);
    return foreground < 0 || foreground == ::getpgrp();
}

class Errand {
public:
    Errand(HubLink& hub, const ServerRun& what)
        : hub_(hub), what_(what), launch_(what.launch), parcel_(pack()),
          request_(hub, queue_request(what, key_), std::nullopt) {}

    int run() {
        RunReport report;
        try {
            report = carry_out();
        } catch (const Failure& failure) {
            report = signal_ != 0 ? RunReport{.outcome = Outcome::cancelled}
                                  : RunReport{.outcome = Outcome::lab_failure, .detail = failure.what()};
        }
        const int status = tell(report);
        report.wall_s = std::chrono::duration<double>(Clock::now() - started_).count();
        report.queue_s = queue_s_ ? queue_s_ : request_.waited_s();
        hub_.report(request_.run(), launch_.name, report, key_);
        return status;
    }

private:
    static api::QueueRun queue_request(const ServerRun& what, const std::string& key) {
        const Launch& launch = what.launch;
        return {.key = key,
                .program = launch.name,
                .device = launch.device,
                .exclusive = launch.exclusive,
                .on_server = true,
                .opencl = what.language != Language::cuda};
    }

    std::optional<Parcel> pack() const {
        std::vector<Path> programs = what_.sources;
        programs.insert(programs.end(), what_.programs.begin(), what_.programs.end());
        std::vector<std::string> words = launch_.command.arguments;
        words.insert(words.end(), what_.flags.begin(), what_.flags.end());
        words.insert(words.end(), what_.arguments.begin(), what_.arguments.end());
        return what_.uses_folder ? std::optional<Parcel>(std::in_place, programs, words) : std::nullopt;
    }

    RunReport carry_out() {
        std::optional<job::JobClient> job;
        {
            const std::stop_source stop;
            const Vigil vigil(interruptions_, stop, signal_);
            const std::optional<api::Turn> turn = request_.await(vigil.alarm());
            if (!turn || !turn->admission) {
                return {.outcome = Outcome::cancelled, .detail = turn ? turn->ended.value() : ""};
            }
            job.emplace(*turn->admission, stop.get_token());
            queue_s_ = turn->admission->queue_s + job->queue_s();
            where_ = turn->admission->device + (job->device().is_gpu() ? " (GPU)" : " (CPU device)");
            send_files(*job);
        }
        if (signal_ != 0) {
            return {.outcome = Outcome::cancelled};
        }
        if (!what_.sources.empty()) {
            say("compiling " + launch_.name + " on the server");
            if (RunReport built = job->build(build(), console()).report; built.outcome != Outcome::ok) {
                return built;
            }
        }
        if (what_.uses_folder) {
            say("running on " + where_ + ", on the server itself");
        }
        job::StepResult result = job->run(step(job->device()), console());
        job.reset();
        bring_back(result);
        return result.report;
    }

    void send_files(job::JobClient& job) const {
        if (parcel_) {
            job.send(parcel_->files());
        }
        for (job::File file : what_.extra_files) {
            file.path = Path(parcel_->folder()) / file.path;
            job.send({file});
        }
    }

    void add_translated(std::vector<std::string>& words, const auto& more) const {
        for (const auto& each : more) {
            const std::string& word = each;
            words.push_back(parcel_ ? parcel_->translate(word) : word);
        }
    }

    std::string built_program() const { return ".built/" + what_.sources.front().stem().string(); }

    job::Build build() const {
        job::Build made{.program = built_program(), .folder = parcel_->folder(), .checked = what_.checked};
        add_translated(made.sources, what_.sources);
        add_translated(made.flags, what_.flags);
        return made;
    }

    job::Step step(const DeviceDescription& device) const {
        const bool is_direct = device.kind == DeviceKind::cuda && what_.language == Language::cuda;
        job::Step made{.way = is_direct ? job::Way::direct : job::Way::forwarded,
                       .time_limit_s = launch_.time_limit_s,
                       .most_output = job::most_folder_bytes,
                       .has_fresh_worker = false,
                       .returns_files = parcel_.has_value(),
                       .folder = parcel_ ? parcel_->folder() : "",
                       .input_is_terminal = ::isatty(STDIN_FILENO) != 0,
                       .output_is_terminal = ::isatty(STDOUT_FILENO) != 0};
        if (const Path& program = launch_.command.program; program.has_parent_path()) {
            made.command.push_back("./" + parcel_->translate(fs::absolute(program)));
        } else if (!program.empty()) {
            made.command.push_back(program);
        }
        add_translated(made.command, launch_.command.arguments);
        if (!what_.sources.empty()) {
            made.command.push_back(built_program());
        }
        add_translated(made.command, what_.arguments);
        for (const auto& [name, value] : launch_.command.environment) {
            made.environment.push_back({name, value.value_or("")});
        }
        for (const char* name : {"CUDA_LAUNCH_BLOCKING", "OMP_NUM_THREADS"}) {
            if (const char* value = std::getenv(name)) {
                made.environment.push_back({name, value});
            }
        }
        return made;
    }

    job::Console console() {
        return {.show = [this](job::Stream stream, std::string_view text) { show(stream, text); },
                .input = what_.uses_folder && may_read_input() ? STDIN_FILENO : -1,
                .interruptions = interruptions_.descriptor(),
                .take_signal =
                    [this] {
                        const int number = interruptions_.take().value_or(Interruptions::Signal{}).number;
                        signal_ = number != 0 ? number : signal_.load();
                        return number;
                    }};
    }

    void show(job::Stream stream, std::string_view text) {
        const int descriptor = stream == job::Stream::output ? STDOUT_FILENO : STDERR_FILENO;
        while (!text.empty()) {
            if (const ssize_t written = ::write(descriptor, text.data(), text.size()); written >= 0) {
                text.remove_prefix(static_cast<std::size_t>(written));
            } else if (pollfd room{descriptor, POLLOUT, 0}; errno == EAGAIN || errno == EINTR) {
                ::poll(&room, 1, -1);
            } else {
                signal_ = errno == EPIPE ? SIGPIPE : signal_.load();
                throw system_failure(Cause::internal, "Could not write the program's output");
            }
        }
    }

    void bring_back(job::StepResult& result) {
        if (what_.sift) {
            what_.sift(result.files);
        }
        if (!result.files.empty()) {
            has_lost_files_ = !parcel_->unpack(result.files, new_attic(request_.run().value()));
        }
        if (!result.left_out.empty()) {
            say("Not brought back: " + join(result.left_out) + ".");
        }
    }

    /// Returns the status to exit with.
    int tell(const RunReport& report) const {
        if (signal_ != 0) {
            return exit_by_signal(signal_);
        }
        if (report.outcome == Outcome::compile_error) {
            say(launch_.name + " did not compile." +
                (report.detail.ends_with("did not compile.") ? "" : " " + report.detail));
            return exit_not_run;
        }
        // As with a local GPU, a kernel's fault is the program's to tell of.
        if (!report.detail.empty() && report.outcome != Outcome::gpu_fault) {
            say(report.detail);
        }
        const int status = status_for(report.outcome).value_or(report.exit_code.value_or(exit_not_run));
        return status == exit_success && has_lost_files_ ? exit_not_run : status;
    }

    HubLink& hub_;
    const ServerRun& what_;
    const Launch& launch_;
    std::optional<Parcel> parcel_;
    const Interruptions interruptions_;
    const std::string key_ = random_secret();
    const Clock::time_point started_ = Clock::now();
    SlotRequest request_;
    std::atomic<int> signal_ = 0;
    std::optional<double> queue_s_;
    std::string where_;
    bool has_lost_files_ = false;
};

} // namespace

int run_on_server(HubLink& hub, const ServerRun& what) {
    return Errand(hub, what).run();
}

bool python_needs_gpu(const std::string& source) {
    std::istringstream lines(source);
    for (std::string line; std::getline(lines, line);) {
        line = line.substr(0, line.find('#'));
        const auto has = [&](const char* word) { return line.find(word) != std::string::npos; };
        if (has("import") && (has("cupy") || has("pycuda") || (has("numba") && has("cuda")))) {
            return true;
        }
        if (has("numba.cuda") || has("target='cuda'") || has("target=\"cuda\"")) {
            return true;
        }
    }
    return false;
}

} // namespace warproom::cli
