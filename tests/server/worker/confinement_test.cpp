#include "server/worker/confinement.hpp"

#include <QTest>

#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

using warproom::gpu::Children;

namespace {

/// The errno with which `attempt` fails in a confined process, or 0.
int error_when_confined(const std::function<long()>& attempt, Children children = Children::forbidden) {
    const pid_t child = ::fork();
    if (child == 0) {
        warproom::gpu::confine_process(children);
        std::_Exit(attempt() < 0 ? errno : 0);
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

} // namespace

class ConfinementTest : public QObject {
    Q_OBJECT

private slots:
    void allows_threads() {
        QCOMPARE(error_when_confined([] {
                     long result = -1;
                     std::thread([&] { result = 0; }).join();
                     return result;
                 }),
                 0);
    }

    void allows_no_other_process() {
        QCOMPARE(error_when_confined([] { return ::fork(); }), EPERM);
        QCOMPARE(error_when_confined([] { return ::execl("/bin/true", "true", nullptr); }), EPERM);
        QCOMPARE(error_when_confined([] { return ::prctl(PR_SET_PDEATHSIG, 0); }), EPERM);
    }

    void may_allow_a_linker_and_no_more() {
        const auto error = [](const auto& attempt) {
            return error_when_confined(attempt, Children::allowed);
        };
        QCOMPARE(error([] { return ::fork(); }), 0);
        QCOMPARE(error([] { return ::execl("/bin/true", "true", nullptr); }), 0);
        QCOMPARE(error([] { return ::syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0); }), EPERM);
        QCOMPARE(error([] { return ::socket(AF_INET, SOCK_STREAM, 0); }), EPERM);
    }

    void allows_a_socket_no_other_peer() {
        const int inherited = ::socket(AF_INET, SOCK_STREAM, 0);
        const sockaddr nowhere{AF_UNSPEC};
        QCOMPARE(error_when_confined([] { return ::socket(AF_INET, SOCK_STREAM, 0); }), EPERM);
        QCOMPARE(error_when_confined([&] { return ::connect(inherited, &nowhere, sizeof nowhere); }), EPERM);
        QCOMPARE(error_when_confined(
                     [&] { return ::sendto(inherited, "", 0, MSG_FASTOPEN, &nowhere, sizeof nowhere); }),
                 EPERM);
        ::close(inherited);
    }

    void hides_the_kernels_keys() {
        QCOMPARE(error_when_confined([] { return ::syscall(SYS_keyctl, 0, 0, 0); }), EPERM);
    }
};

QTEST_APPLESS_MAIN(ConfinementTest)
#include "confinement_test.moc"
