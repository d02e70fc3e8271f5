#include "server/job/keeper.hpp"

#include "core/home/files.hpp"
#include "core/lab/naming.hpp"
#include "core/process/process.hpp"
#include "core/protocol/secret.hpp"
#include "gpu/transport/job/folder.hpp"
#include "server/job/confinement.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>

namespace warproom::job {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto check_interval = 250ms;
constexpr auto grace = 1s;
constexpr auto runner_patience = 60s;
constexpr std::size_t most_left_out = 20;

/// The job's folder on disk, for one step: the sandbox's own, or else a temporary one.
class Workplace {
public:
    Workplace() {
        // Only in a sandbox is this process the first.
        if (::getpid() != 1) {
            root_ = fs::absolute(temporary_.emplace().path());
        }
    }
    Workplace(const Workplace&) = delete;
    Workplace& operator=(const Workplace&) = delete;
    ~Workplace() { end_descendants(); }

    const Path& root() const { return root_; }

    void write(const FilePart& part) {
        const Path path = root_ / part.file.path;
        fs::create_directories(path.parent_path());
        const timespec times[]{{part.file.modified_s, 0}, {part.file.modified_s, 0}};
        struct stat written{};
        if (!(std::ofstream(path, std::ios::app | std::ios::binary) << part.file.content << std::flush) ||
            ::chmod(path.c_str(), part.file.is_executable ? 0755 : 0644) != 0 ||
            ::utimensat(AT_FDCWD, path.c_str(), times, 0) != 0 || ::stat(path.c_str(), &written) != 0) {
            throw system_failure(Cause::internal, "Could not write " + path.string());
        }
        stamps_[part.file.path] = stamp_of(written);
    }

    /// Sends the files that are new or have been written to, and returns those that it leaves out.
    std::vector<std::string> send_changes(const Socket& runner) {
        std::error_code error;
        fs::recursive_directory_iterator entry(root_, fs::directory_options::skip_permission_denied, error);
        for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
            const std::string name = entry->path().lexically_relative(root_);
            try {
                send_if_changed(name, runner);
            } catch (const Failure& failure) {
                if (failure.cause() == Cause::unreachable) {
                    throw;
                }
                leave_out(name, failure.cause() == Cause::bad_input ? "its name" : "it cannot be read");
            }
        }
        if (error) {
            leave_out("further files", error.message());
        }
        return left_out_;
    }

private:
    using Stamp = std::array<std::int64_t, 4>;
    static Stamp stamp_of(const struct stat& file) {
        return {static_cast<std::int64_t>(file.st_ino), file.st_size, file.st_mtim.tv_sec,
                file.st_mtim.tv_nsec};
    }

    void send_if_changed(const std::string& name, const Socket& runner) {
        struct stat file{};
        if (::lstat((root_ / name).c_str(), &file) != 0 || S_ISDIR(file.st_mode) ||
            (stamps_.contains(name) && stamps_.at(name) == stamp_of(file))) {
            return;
        }
        check_path(name);
        const auto size = static_cast<std::uint64_t>(file.st_size);
        if (!S_ISREG(file.st_mode)) {
            leave_out(name, "not a plain file");
        } else if (size > most_folder_bytes - sent_bytes_ || sent_files_ == most_files) {
            leave_out(name, sent_files_ == most_files ? "too many files" : "too large");
        } else {
            sent_bytes_ += size;
            ++sent_files_;
            send_in_parts(
                {name, read_file(root_ / name).value_or(""), (file.st_mode & S_IXUSR) != 0},
                [&](FilePart part) { runner.send(KeeperNotice(std::move(part)), runner_patience); });
        }
    }

    void leave_out(const std::string& name, const std::string& why) {
        if (left_out_.size() < most_left_out) {
            left_out_.push_back(plain_text(name, 200) + " (" + why + ")");
        } else if (left_out_.size() == most_left_out) {
            left_out_.emplace_back("further files (as those)");
        }
    }

    std::optional<TemporaryFolder> temporary_;
    Path root_ = sandbox_folder;
    std::map<std::string, Stamp> stamps_;
    std::uint64_t sent_bytes_ = 0;
    std::size_t sent_files_ = 0;
    std::vector<std::string> left_out_;
};

/// Only a process inside can listen in the sandbox's network. Returns the launcher's name.
std::string listen_for_runner(const Socket& runner) {
    std::string name = "@warproom/job/" + random_secret();
    const Socket launcher = Socket::listen_unix(name);
    const Socket port(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    union {
        sockaddr_in v4;
        sockaddr any;
    } address{{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    socklen_t size = sizeof address.v4;
    if (::bind(port.descriptor(), &address.any, size) != 0 || ::listen(port.descriptor(), SOMAXCONN) != 0 ||
        ::getsockname(port.descriptor(), &address.any, &size) != 0) {
        throw system_failure(Cause::internal, "Could not listen inside the sandbox");
    }
    runner.send(KeeperNotice(Listening{ntohs(address.v4.sin_port)}));
    runner.send_descriptor(launcher.descriptor());
    runner.send_descriptor(port.descriptor());
    return name;
}

void reap_orphans(pid_t command) {
    for (siginfo_t ended{}; ::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
                            ended.si_pid != 0 && ended.si_pid != command;
         ended = {}) {
        ::waitpid(ended.si_pid, nullptr, WNOHANG);
    }
}

std::optional<EndRun> watch(const Process& command, const Launch& launch, const Socket& runner) {
    std::optional<EndRun> excess;
    auto kill_at = Clock::time_point::max();
    for (;;) {
        pollfd watched[]{{command.exit_descriptor(), POLLIN, 0}, {runner.descriptor(), POLLIN, 0}};
        ::poll(watched, std::size(watched), static_cast<int>(check_interval.count()));
        if (watched[0].revents != 0) {
            return excess;
        }
        if (watched[1].revents != 0) {
            command.signal(std::get<Interrupt>(runner.receive<KeeperOrder>(runner_patience)).signal);
            kill_at = std::min(kill_at, Clock::now() + grace);
        }
        reap_orphans(command.id());
        excess = excess ? excess : find_excess(launch.most_tasks, launch.is_confined);
        if (excess || Clock::now() >= kill_at) {
            command.signal(SIGKILL);
        }
    }
}

Exited run_command(const Launch& launch, const Socket& runner) {
    const std::string& program = launch.step.command.front();
    if (program.find('/') == std::string::npos && !find_program(program)) {
        return {.ending = EndRun{Outcome::lab_failure,
                                 "The server has no '" + program + "'. Ask its admin to install that."}};
    }
    std::optional<Process> command;
    const auto start = Clock::now();
    try {
        // In a session of its own, it cannot signal the sandbox's outside through a shared process group.
        command.emplace(Command{.program = program,
                                .arguments = {launch.step.command.begin() + 1, launch.step.command.end()},
                                .grouping = Grouping::own_session,
                                .parent_death_signal = SIGKILL});
    } catch (const Failure& failure) {
        return {.code = 127, .ending = EndRun{Outcome::failed, failure.what()}};
    }
    std::optional<EndRun> excess = watch(*command, launch, runner);
    const std::chrono::duration<double> wall = Clock::now() - start;
    const ExitStatus status = command->wait();
    return {status.code, status.signal, wall.count(), std::move(excess)};
}

} // namespace

void keep_step(const Socket& runner) {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    Workplace workplace;
    KeeperOrder order;
    while (std::holds_alternative<FilePart>(order = runner.receive<KeeperOrder>(runner_patience))) {
        workplace.write(std::get<FilePart>(order));
    }
    const Launch launch = std::get<Launch>(std::move(order));
    fs::create_directories(workplace.root() / launch.step.folder);
    fs::current_path(workplace.root() / launch.step.folder);
    for (const auto& [name, value] : launch.step.environment) {
        ::setenv(name.c_str(), value.c_str(), 1);
    }
    if (launch.is_confined) {
        confine_step(launch.step.way, launch.most_tasks);
    }
    ::setenv(launcher_variable, listen_for_runner(runner).c_str(), 1);

    Exited exited = run_command(launch, runner);
    end_descendants();
    if (launch.step.returns_files) {
        exited.left_out = workplace.send_changes(runner);
    }
    runner.send(KeeperNotice(std::move(exited)), runner_patience);
}

} // namespace warproom::job
