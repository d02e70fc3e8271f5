#include "server/job/confinement.hpp"

#include "core/home/files.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/protocol/wire.hpp"

#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>

namespace warproom::job {
namespace {

// clang-format off
constexpr const char* forbidden_calls[] = {
    // These reach past the sandbox, or hold memory that no process is charged for.
    "keyctl", "add_key", "request_key", "msgget", "io_uring_setup",
    // Each is a wide way into the kernel.
    "unshare", "setns", "mount", "bpf", "perf_event_open",
};
// clang-format on

/// An empty file takes no room in a tmpfs, but does take the kernel's memory.
constexpr std::uint64_t most_scratch_files = 100'000;

void require(int result) {
    if (result < 0) {
        throw system_failure(Cause::internal, "The sandbox's filter of system calls could not be set",
                             -result);
    }
}

void limit(int resource, rlim_t most) {
    rlimit value{};
    ::getrlimit(resource, &value);
    value.rlim_cur = value.rlim_max = std::min(most, value.rlim_max);
    if (::setrlimit(resource, &value) != 0) {
        throw system_failure(Cause::internal, "The sandbox's limits could not be set");
    }
}

void filter_system_calls(Way way) {
    const std::unique_ptr<void, decltype(&::seccomp_release)> filter(::seccomp_init(SCMP_ACT_ALLOW),
                                                                     ::seccomp_release);
    require(filter ? 0 : -ENOMEM);
    const auto refuse = [&](const char* call, int error,
                            std::initializer_list<scmp_arg_cmp> conditions = {}) {
        require(::seccomp_rule_add_array(filter.get(), SCMP_ACT_ERRNO(error),
                                         ::seccomp_syscall_resolve_name(call), conditions.size(),
                                         conditions.begin()));
    };
    for (const char* call : forbidden_calls) {
        refuse(call, EPERM);
    }
    if (way == Way::forwarded) { // NVIDIA's tools may need these
        for (const char* call : {"shmget", "semget", "ptrace", "userfaultfd"}) {
            refuse(call, EPERM);
        }
    }
    // A filter cannot read clone3's flags, so the C library is made to use clone.
    refuse("clone", EPERM, {{0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER}});
    refuse("clone3", ENOSYS);
    // The later families include ones that no network namespace holds in, such as a virtual machine's.
    refuse("socket", EAFNOSUPPORT, {{0, SCMP_CMP_GT, AF_NETLINK, 0}});
    // The keeper is process 1, and must not be starved or made to fail.
    for (const char* call : {"prlimit64", "sched_setscheduler", "sched_setattr", "sched_setaffinity"}) {
        refuse(call, EPERM, {{0, SCMP_CMP_MASKED_EQ, UINT32_MAX, 1}});
    }
    refuse("setpriority", EPERM);
    require(::seccomp_load(filter.get()));
}

struct Descendant {
    pid_t id = 0;
    std::uint64_t threads = 0;
    std::uint64_t bytes = 0;
};

std::vector<Descendant> find_descendants() {
    std::multimap<pid_t, Descendant> by_parent;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
        Descendant process{static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10))};
        if (process.id <= 0) {
            continue;
        }
        pid_t parent = 0;
        std::ifstream status(entry.path() / "status");
        for (std::string line; std::getline(status, line);) {
            const std::string label = line.substr(0, line.find(':'));
            const auto number = [&] { return std::strtoull(line.c_str() + label.size() + 1, nullptr, 10); };
            if (label == "PPid") {
                parent = static_cast<pid_t>(number());
            } else if (label == "RssAnon" || label == "RssShmem" || label == "VmSwap" || label == "VmPTE") {
                process.bytes += number() * 1024;
            } else if (label == "Threads") {
                process.threads = number();
                break;
            }
        }
        by_parent.emplace(parent, process);
    }
    std::vector<Descendant> found{{::getpid()}};
    for (std::size_t next = 0; next < found.size(); ++next) {
        while (const auto child = by_parent.extract(found[next].id)) {
            found.push_back(child.mapped());
        }
    }
    found.erase(found.begin());
    return found;
}

std::uint64_t count_scratch_files() {
    std::uint64_t files = 0;
    for (const char* folder : {sandbox_folder, "/tmp", "/dev/shm"}) {
        if (struct statvfs disk = {}; ::statvfs(folder, &disk) == 0) {
            files += disk.f_files - disk.f_ffree;
        }
    }
    return files;
}

} // namespace

void confine_step(Way way, int most_tasks) {
    // As process 1 it takes no signal from them. This keeps them out of its memory and descriptors too.
    if (::prctl(PR_SET_DUMPABLE, 0) != 0) {
        throw system_failure(Cause::internal, "The sandbox's keeper could not be protected");
    }
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_NOFILE, 4096);
    limit(RLIMIT_NPROC, 2 * static_cast<rlim_t>(most_tasks)); // for what outruns `find_excess`
    filter_system_calls(way);
}

EndRun out_of_memory() {
    return {Outcome::memory_limit, "The run was ended, as it took more than " +
                                       format_memory(most_step_bytes) + " of the server's own memory."};
}

std::optional<EndRun> find_excess(int most_tasks, bool is_confined) {
    Descendant all;
    for (const Descendant& process : find_descendants()) {
        all.threads += process.threads;
        all.bytes += process.bytes;
    }
    if (all.threads > static_cast<std::uint64_t>(most_tasks)) {
        return EndRun{Outcome::memory_limit, "The run was ended, as it started more than " +
                                                 std::to_string(most_tasks) +
                                                 " processes and threads on the server."};
    }
    if (is_confined && count_scratch_files() > most_scratch_files) {
        return EndRun{Outcome::memory_limit, "The run was ended, as it made more than " +
                                                 std::to_string(most_scratch_files) +
                                                 " files on the server."};
    }
    return is_confined && all.bytes > most_step_bytes ? std::optional(out_of_memory()) : std::nullopt;
}

void end_descendants() {
    // One that is being killed may just have forked.
    while (::waitpid(-1, nullptr, WNOHANG) >= 0) {
        if (::getpid() == 1) {
            ::kill(-1, SIGKILL);
        } else {
            for (const Descendant& process : find_descendants()) {
                ::kill(process.id, SIGKILL);
            }
        }
        ::usleep(1000);
        while (::waitpid(-1, nullptr, WNOHANG) > 0) {
        }
    }
}

} // namespace warproom::job
