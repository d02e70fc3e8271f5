#include "server/node/worker_process.hpp"

#include "core/lab/pool_rules.hpp"
#include "gpu/devices/opencl/vendors.hpp"
#include "server/node/inherited_folders.hpp"
#include "server/node/sandbox.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <thread>

namespace warproom::node {
namespace {

static_assert(worker_control_descriptor == 3);

/// Of the server's memory, for a program's code and output. A driver or an OpenCL platform may have to
/// compile that code. On a CPU the run's share comes on top.
constexpr std::uint64_t compiling_worker_bytes = std::uint64_t{4} << 30;
constexpr std::uint64_t cpu_worker_bytes = std::uint64_t{1} << 30;
constexpr std::size_t longest_printed = 4096;

int most_threads() {
    return static_cast<int>(std::thread::hardware_concurrency()) + 64;
}

Path proc_folder(pid_t process) {
    return "/proc/" + std::to_string(process);
}

/// The sum of these lines of /proc/ID/status.
std::optional<std::uint64_t> read_status(const Path& process,
                                         std::initializer_list<std::string_view> labels) {
    std::ifstream file(process / "status");
    std::optional<std::uint64_t> sum;
    for (std::string line; std::getline(file, line);) {
        for (const std::string_view label : labels) {
            if (line.starts_with(label)) {
                sum = sum.value_or(0) + std::strtoull(line.c_str() + label.size(), nullptr, 10);
            }
        }
    }
    return sum;
}

std::optional<std::uint64_t> resident_bytes_in(const Path& process) {
    const auto kilobytes = read_status(process, {"VmRSS:", "VmSwap:", "VmPTE:"});
    return kilobytes ? std::optional(*kilobytes * 1024) : std::nullopt;
}

/// Memory in files that have no name is no process's resident memory.
std::uint64_t nameless_file_bytes(const Path& process) {
    std::uint64_t bytes = 0;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(process / "fd", error), end; !error && entry != end;
         entry.increment(error)) {
        if (struct stat file = {}; ::stat(entry->path().c_str(), &file) == 0 && file.st_nlink == 0) {
            bytes += static_cast<std::uint64_t>(file.st_blocks) * 512;
        }
    }
    return bytes;
}

/// The system translates the sender's id out of its namespace. 0 if nothing has arrived.
pid_t sender_of_next_bytes(const Socket& socket) {
    char byte = 0;
    iovec part{&byte, 1};
    alignas(cmsghdr) char attached[CMSG_SPACE(sizeof(ucred))]{};
    msghdr message{
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = attached, .msg_controllen = sizeof attached};
    ucred sender{};
    if (::recvmsg(socket.descriptor(), &message, MSG_PEEK | MSG_DONTWAIT) == 1 &&
        message.msg_controllen != 0) {
        std::memcpy(&sender, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof sender);
    }
    return sender.pid;
}

} // namespace

pid_t parent_of(pid_t process) {
    return static_cast<pid_t>(read_status(proc_folder(process), {"PPid:"}).value_or(0));
}

std::optional<std::uint64_t> resident_bytes(pid_t process) {
    return resident_bytes_in(proc_folder(process));
}

WorkerProcess::WorkerProcess(const Path& program, const OwnDevice& device, bool is_opencl,
                             const std::optional<Confinement>& confinement)
    : is_on_cpu_(!device.is_gpu()), is_sandboxed_(confinement),
      has_children_(is_opencl && is_on_cpu_ && is_sandboxed_),
      own_bytes_(is_on_cpu_ && !is_opencl ? cpu_worker_bytes : compiling_worker_bytes),
      most_bytes_(own_bytes_) {
    auto [ours, theirs] = Socket::make_pair();
    const int on = 1;
    ::setsockopt(ours.descriptor(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on);
    seat_ = std::make_unique<TurnSeat>(device.key);
    seat_->give_to(ours);
    Command command{.program = program,
                    .arguments = {device.key},
                    .input = Redirect::null(),
                    .output = Redirect::pipe(),
                    .errors_join_output = true,
                    .descriptor_3 = theirs.descriptor(),
                    .grouping = Grouping::own_session,
                    .parent_death_signal = SIGKILL};
    // The worker opens NVIDIA's libraries by name.
    if (const std::optional<Path>& toolkit = toolkit_folder()) {
        command.environment["LD_LIBRARY_PATH"] = inherited_folders("LD_LIBRARY_PATH") +
                                                 (*toolkit / "lib64").string() + ":" +
                                                 (*toolkit / "lib").string();
    }
    if (is_opencl) {
        command.arguments.emplace_back("--opencl");
        command.environment[gpu::opencl::vendors_variable] = device.opencl_library;
    }
    if (confinement) {
        command = in_sandbox(std::move(command), device, is_opencl, confinement->secrets);
        // Killed while it starts, bubblewrap would leave its child waiting for ever. It binds itself to the
        // node a moment later, and a worker whose node died before that finds its socket closed.
        command.parent_death_signal = 0;
    }
    if (confinement && confinement->groups) {
        group_ = std::make_unique<ControlGroup>(*confinement->groups, most_threads(), most_bytes_);
        // It joins before it starts anything, so that nothing of it is left outside.
        command.arguments.insert(
            command.arguments.begin(),
            {"-c", R"(echo 0 >"$0" && exec "$@")", group_->folder() / "cgroup.procs", command.program});
        command.program = "/bin/sh";
    }
    process_.emplace(command);
    ::fcntl(printed_descriptor(), F_SETFL, O_NONBLOCK);
    control_ = std::move(ours);
}

std::optional<WorkerNotice> WorkerProcess::read_notice() {
    if (id_ == 0) {
        id_ = sender_of_next_bytes(control_);
        if (id_ == 0 && control_.wait(POLLRDHUP, {}) == 0) {
            return std::nullopt;
        }
    }
    const std::optional<Bytes> message = reader_.read(control_);
    return message ? std::optional(wire::decode<WorkerNotice>(*message)) : std::nullopt;
}

void WorkerProcess::read_printed() {
    char block[longest_printed];
    const ssize_t size = ::read(printed_descriptor(), block, longest_printed - printed_.size());
    if (size > 0) {
        printed_.append(block, static_cast<std::size_t>(size));
    }
    if (size == 0 || printed_.size() == longest_printed) {
        process_->output() = {};
    }
}

void WorkerProcess::allow_for(std::uint64_t share_bytes) {
    if (is_on_cpu_) {
        most_bytes_ = own_bytes_ + share_bytes;
        if (group_) {
            group_->limit_memory(most_bytes_);
        }
    }
}

std::vector<Path> WorkerProcess::processes() const {
    std::vector<Path> found{proc_folder(id_)};
    std::error_code error;
    // In the sandbox's own /proc, the worker is process 1.
    using Folder = std::filesystem::directory_iterator;
    for (Folder entry = has_children_ ? Folder(found.front() / "root/proc", error) : Folder();
         !error && entry != Folder(); entry.increment(error)) {
        if (std::strtol(entry->path().filename().c_str(), nullptr, 10) > 1) {
            found.push_back(entry->path());
        }
    }
    return found;
}

std::optional<EndRun> WorkerProcess::excess() const {
    std::uint64_t bytes = 0;
    std::uint64_t threads = 0;
    for (const Path& process : processes()) {
        // For the instant before it executes the linker, a child shows the worker's own memory.
        const std::optional<std::uint64_t> resident = resident_bytes_in(process);
        if (!group_ && (bytes == 0 || resident != resident_bytes(id_))) {
            bytes += resident.value_or(0) + nameless_file_bytes(process);
        }
        threads += read_status(process, {"Threads:"}).value_or(0);
    }
    if (group_ ? group_->ran_out_of_memory() : bytes > most_bytes_) {
        return EndRun{Outcome::memory_limit, "The run was ended, as it took more than " +
                                                 format_memory(most_bytes_) + " of the server's own memory."};
    }
    if (threads > static_cast<std::uint64_t>(most_threads())) {
        return EndRun{Outcome::memory_limit, "The run was ended, as it started more than " +
                                                 std::to_string(most_threads()) + " threads on the server."};
    }
    return std::nullopt;
}

void WorkerProcess::kill() const {
    // The sandbox is spared, because its exit is what confirms the worker's.
    if (is_sandboxed_ && id_ != 0) {
        if (pollfd exited{exit_descriptor(), POLLIN, 0}; ::poll(&exited, 1, 0) == 0) {
            ::kill(id_, SIGKILL);
        }
    } else {
        process_->signal(SIGKILL);
    }
}

std::string WorkerProcess::reap() {
    read_printed();
    ExitStatus status = process_->wait();
    if (is_sandboxed_ && status.code > 128) {
        status = {.signal = *status.code - 128};
    }
    const auto sandbox_failure = id_ == 0 ? explain_sandbox_failure(printed_) : std::nullopt;
    return sandbox_failure.value_or("It " + status.describe() + ".");
}

} // namespace warproom::node
