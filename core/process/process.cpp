#include "core/process/process.hpp"

#include "core/failure/failure.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <sstream>
#include <thread>

namespace warproom {
namespace {

constexpr int child_descriptors = 4;

/// A copy numbered above the child's own, so that putting one of those in place cannot overwrite another.
Descriptor copy_clear_of_child(int number) {
    Descriptor copy(::fcntl(number, F_DUPFD_CLOEXEC, child_descriptors));
    if (!copy.is_open()) {
        throw system_failure(Cause::internal, "Could not pass a descriptor to a new process");
    }
    return copy;
}

Descriptor open_child_end(const Redirect& redirect, bool child_reads, Descriptor& our_end) {
    switch (redirect.kind) {
    case Redirect::Kind::inherit:
        break;
    case Redirect::Kind::descriptor:
        return copy_clear_of_child(redirect.descriptor);
    case Redirect::Kind::file: {
        const int mode = child_reads ? O_RDONLY : O_WRONLY | O_CREAT | O_APPEND;
        const Descriptor file(::open(redirect.path.c_str(), mode | O_CLOEXEC, 0600));
        if (!file.is_open()) {
            throw system_failure(Cause::internal, "Could not open " + redirect.path.string());
        }
        return copy_clear_of_child(file.get());
    }
    case Redirect::Kind::pipe: {
        int ends[2];
        if (::pipe2(ends, O_CLOEXEC) != 0) {
            throw system_failure(Cause::internal, "Could not open a pipe");
        }
        our_end = Descriptor(ends[child_reads ? 1 : 0]);
        return copy_clear_of_child(Descriptor(ends[child_reads ? 0 : 1]).get());
    }
    }
    return {};
}

std::vector<std::string> changed_environment(const EnvironmentChanges& changes) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
            entries.emplace_back(*entry);
        }
    }
    for (const auto& [name, value] : changes) {
        if (value) {
            entries.push_back(name + "=" + *value);
        }
    }
    return entries;
}

std::vector<char*> as_pointers(std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (std::string& text : texts) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

/// All that the child needs, made beforehand: until it executes it may not allocate.
struct Launch {
    const Command& command;
    std::filesystem::path program;
    std::vector<char*> arguments;
    std::vector<char*> environment;
    std::array<Descriptor, child_descriptors> descriptors;
    pid_t parent = ::getpid();
};

void close_descriptors_from(int first) {
    if (::syscall(SYS_close_range, first, UINT_MAX, 0) != 0) {
        for (int number = first; number < 1024; ++number) {
            ::close(number);
        }
    }
}

/// Runs in the child, and returns only on failure, with errno set.
void execute(const Launch& launch) {
    const Command& command = launch.command;
    for (int number = 1; number < NSIG; ++number) {
        struct sigaction action = {};
        if (::sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL &&
            (number != SIGHUP || action.sa_handler != SIG_IGN)) {
            action = {};
            ::sigaction(number, &action, nullptr);
        }
    }
    if (command.parent_death_signal != 0 &&
        (::prctl(PR_SET_PDEATHSIG, command.parent_death_signal) != 0 || ::getppid() != launch.parent)) {
        return;
    }
    for (int number = 0; number < child_descriptors; ++number) {
        if (launch.descriptors[number].is_open() && ::dup2(launch.descriptors[number].get(), number) < 0) {
            return;
        }
    }
    if (command.errors_join_output) {
        ::dup2(STDOUT_FILENO, STDERR_FILENO);
    }
    if (command.grouping == Grouping::own_group) {
        ::setpgid(0, 0);
    } else if (command.grouping == Grouping::own_session) {
        ::setsid();
        close_descriptors_from(command.descriptor_3 < 0 ? 3 : 4);
    }
    if (!command.folder.empty() && ::chdir(command.folder.c_str()) != 0) {
        return;
    }
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::execve(launch.program.c_str(), launch.arguments.data(), launch.environment.data());
}

/// posix_spawn cannot set a parent-death signal, and fork copies the page tables of a large parent.
[[gnu::noinline]] pid_t spawn(const Launch& launch) {
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    volatile int error = 0;
    const pid_t child = ::vfork(); // NOLINT(bugprone-unsafe-functions): see above
    if (child == 0) {
        execute(launch);
        error = errno;
        ::_exit(127);
    }
    if (child < 0) {
        error = errno;
    }
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (error == 0) {
        return child;
    }
    if (child > 0) {
        ::waitpid(child, nullptr, 0);
    }
    const std::filesystem::path& folder = launch.command.folder;
    throw system_failure(error == ENOENT ? Cause::not_found : Cause::internal,
                         "Could not start " + launch.command.program.string() +
                             (folder.empty() ? "" : " in " + folder.string()),
                         error);
}

Descriptor watch_exit(pid_t child) {
    Descriptor watch(static_cast<int>(::syscall(SYS_pidfd_open, child, 0)));
    if (watch.is_open()) {
        return watch;
    }
    // Some containers have no pidfd_open.
    watch = Descriptor(::eventfd(0, EFD_CLOEXEC));
    std::thread([child, event = copy_clear_of_child(watch.get())] {
        siginfo_t ignored;
        while (::waitid(P_PID, static_cast<id_t>(child), &ignored, WEXITED | WNOWAIT) != 0 &&
               errno == EINTR) {
        }
        ::eventfd_write(event.get(), 1);
    }).detach();
    return watch;
}

std::filesystem::path locate(const std::filesystem::path& program) {
    if (program.has_parent_path()) {
        return std::filesystem::absolute(program);
    }
    if (const auto found = find_program(program)) {
        return *found;
    }
    throw Failure(Cause::not_found,
                  "There is no program '" + program.string() + "' in PATH. Install it, or give its path.");
}

} // namespace

std::string ExitStatus::describe() const {
    return code ? "exited with status " + std::to_string(*code)
                : "was killed by signal " + std::to_string(signal) + " (" + ::strsignal(signal) + ")";
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
    const char* path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "/usr/local/bin:/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
        const std::filesystem::path file = std::filesystem::path(folder.empty() ? "." : folder) / name;
        std::error_code ignored;
        if (::access(file.c_str(), X_OK) == 0 && is_regular_file(file, ignored)) {
            return absolute(file);
        }
    }
    return std::nullopt;
}

Process::Process(const Command& command) : leads_group_(command.grouping != Grouping::ours) {
    std::vector<std::string> arguments = command.arguments;
    arguments.insert(arguments.begin(), command.program);
    std::vector<std::string> environment = changed_environment(command.environment);
    Launch launch{command, locate(command.program), as_pointers(arguments), as_pointers(environment)};
    launch.descriptors[STDIN_FILENO] = open_child_end(command.input, true, input_);
    launch.descriptors[STDOUT_FILENO] = open_child_end(command.output, false, output_);
    launch.descriptors[STDERR_FILENO] = open_child_end(command.errors, false, errors_);
    if (command.descriptor_3 >= 0) {
        launch.descriptors[3] = copy_clear_of_child(command.descriptor_3);
    }
    id_ = spawn(launch);
    try {
        exit_ = watch_exit(id_);
    } catch (...) {
        signal(SIGKILL);
        wait();
        throw;
    }
}

Process::Process(Process&& other) noexcept {
    swap(other);
}

Process& Process::operator=(Process&& other) noexcept {
    Process taken(std::move(other));
    swap(taken);
    return *this;
}

Process::~Process() {
    if (id_ != 0 && !status_) {
        signal(SIGKILL);
        while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }
}

void Process::swap(Process& other) noexcept {
    std::swap(id_, other.id_);
    std::swap(leads_group_, other.leads_group_);
    std::swap(status_, other.status_);
    std::swap(exit_, other.exit_);
    std::swap(input_, other.input_);
    std::swap(output_, other.output_);
    std::swap(errors_, other.errors_);
}

ExitStatus Process::wait() {
    while (!status_) {
        int raw = 0;
        if (id_ != 0 && ::waitpid(id_, &raw, 0) == id_) {
            status_ =
                WIFEXITED(raw) ? ExitStatus{.code = WEXITSTATUS(raw)} : ExitStatus{.signal = WTERMSIG(raw)};
        } else if (id_ == 0 || errno != EINTR) {
            throw system_failure(Cause::internal, "Could not wait for a process", ECHILD);
        }
    }
    return *status_;
}

std::optional<ExitStatus> Process::wait_for(std::chrono::milliseconds limit) {
    using std::chrono::steady_clock;
    const auto deadline = steady_clock::now() + limit;
    while (!status_) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now());
        pollfd watched{exit_.get(), POLLIN, 0};
        if (::poll(&watched, 1, static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT_MAX))) > 0) {
            return wait();
        }
        if (steady_clock::now() >= deadline) {
            break;
        }
    }
    return status_;
}

bool Process::is_stopped() const {
    siginfo_t state = {};
    return id_ != 0 && !status_ &&
           ::waitid(P_PID, static_cast<id_t>(id_), &state, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
           state.si_pid != 0;
}

void Process::signal(int number) const {
    if (id_ != 0 && !status_) {
        ::kill(leads_group_ ? -id_ : id_, number);
    }
}

ExitStatus Process::stop(std::chrono::milliseconds grace) {
    signal(SIGTERM);
    if (!wait_for(grace)) {
        signal(SIGKILL);
    }
    return wait();
}

void Process::detach() {
    id_ = 0;
}

} // namespace warproom
