#include "server/worker/confinement.hpp"

#include "core/failure/failure.hpp"

#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <memory>

namespace warproom::gpu {
namespace {

// clang-format off
constexpr const char* forbidden_calls[] = {
    // A socket that was passed in belongs to the server's network, and could be connected anew.
    "socket", "connect", "bind", "listen", "io_uring_setup",
    // These reach past the sandbox, or hold memory that no process is charged for.
    "keyctl", "add_key", "request_key", "shmget", "msgget", "semget",
    // No worker needs these, and each is a wide way into the kernel.
    "unshare", "setns", "mount", "ptrace", "bpf", "perf_event_open", "userfaultfd",
};
// clang-format on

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

} // namespace

void confine_process(Children children) {
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_NOFILE, 1024);
    limit(RLIMIT_FSIZE, rlim_t{1} << 30);

    const std::unique_ptr<void, decltype(&::seccomp_release)> filter(::seccomp_init(SCMP_ACT_ALLOW),
                                                                     ::seccomp_release);
    require(filter ? 0 : -ENOMEM);
    require(::seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_TSYNC, 1));
    const auto refuse = [&](const char* call, int error,
                            std::initializer_list<scmp_arg_cmp> conditions = {}) {
        require(::seccomp_rule_add_array(filter.get(), SCMP_ACT_ERRNO(error),
                                         ::seccomp_syscall_resolve_name(call), conditions.size(),
                                         conditions.begin()));
    };
    for (const char* call : forbidden_calls) {
        refuse(call, EPERM);
    }
    if (children == Children::forbidden) {
        for (const char* call : {"fork", "vfork", "execve", "execveat"}) {
            refuse(call, EPERM);
        }
        refuse("clone", EPERM, {{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0}});
    } else {
        // Without a namespace of users, a process that has no capabilities can make no other.
        refuse("clone", EPERM, {{0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER}});
    }
    // Threads are allowed. A filter cannot read clone3's flags, so the C library is made to use clone.
    refuse("clone3", ENOSYS);
    // The worker must die with its node.
    refuse("prctl", EPERM, {{0, SCMP_CMP_MASKED_EQ, UINT32_MAX, PR_SET_PDEATHSIG}});
    // Sending with this flag connects too.
    refuse("sendto", EPERM, {{3, SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN}});
    refuse("sendmsg", EPERM, {{2, SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN}});
    refuse("sendmmsg", EPERM, {{3, SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN}});
    require(::seccomp_load(filter.get()));
}

} // namespace warproom::gpu
