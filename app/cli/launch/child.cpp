#include "app/cli/launch/child.hpp"

#include "core/failure/failure.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace warproom::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto grace = 1s;

/// The living processes below this one. The embedded lab may be among them, but is in a session of its own.
std::vector<pid_t> find_family() {
    std::multimap<pid_t, pid_t> children;
    const pid_t our_session = ::getsid(0);
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
        const auto id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
        std::string line;
        if (id <= 0 || !std::getline(std::ifstream(entry.path() / "stat"), line, '\0')) {
            continue;
        }
        std::istringstream fields(line.substr(line.rfind(')') + 1));
        char state = 0;
        pid_t parent = 0;
        pid_t group = 0;
        pid_t session = 0;
        if (fields >> state >> parent >> group >> session && state != 'Z' && session == our_session) {
            children.emplace(parent, id);
        }
    }
    std::vector<pid_t> family{::getpid()};
    for (std::size_t next = 0; next < family.size(); ++next) {
        while (const auto child = children.extract(family[next])) {
            family.push_back(child.mapped());
        }
    }
    family.erase(family.begin());
    return family;
}

/// False when there was nobody.
bool signal_family(int signal) {
    const std::vector<pid_t> family = find_family();
    for (const pid_t id : family) {
        ::kill(id, signal);
    }
    return !family.empty();
}

Process start(Command command) {
    // Orphans then stay below us, where they can be found.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (command.parent_death_signal == 0) {
        command.parent_death_signal = SIGKILL;
    }
    return Process(command);
}

} // namespace

Interruptions::Interruptions() {
    sigset_t signals;
    ::sigemptyset(&signals);
    for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGCHLD, SIGPIPE}) {
        ::sigaddset(&signals, number);
    }
    struct sigaction hang_up = {};
    if (::sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) { // respect nohup
        ::sigaddset(&signals, SIGHUP);
    }
    std::signal(SIGCHLD, SIG_DFL); // if our parent left it ignored, exit statuses would be discarded
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    signals_ = Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!signals_.is_open()) {
        throw system_failure(Cause::internal, "Could not watch for signals");
    }
}

std::optional<Interruptions::Signal> Interruptions::take() const {
    signalfd_siginfo received{};
    while (::read(signals_.get(), &received, sizeof received) == sizeof received) {
        const auto number = static_cast<int>(received.ssi_signo);
        if (number != SIGCHLD && number != SIGPIPE) {
            return Signal{number, number != SIGHUP && received.ssi_code == SI_KERNEL};
        }
    }
    return std::nullopt;
}

Child::Pause::Pause(Child& child) : child_(child) {
    const std::lock_guard lock(child.pausing_);
    if (child.pauses_++ == 0) {
        child.paused_since_s_ = child.elapsed_s();
        child.is_paused_ = true;
    }
}

Child::Pause::~Pause() {
    const std::lock_guard lock(child_.pausing_);
    if (--child_.pauses_ == 0) {
        child_.paused_s_ += child_.elapsed_s() - child_.paused_since_s_;
        child_.is_paused_ = false;
    }
}

Child::Child(Command command) : process_(start(std::move(command))) {}

Ending Child::wait(const Interruptions& interruptions, std::optional<double> time_limit_s, Kind kind) {
    Ending ending;
    for (;;) {
        pollfd watched[]{{process_.exit_descriptor(), POLLIN, 0}, {interruptions.descriptor(), POLLIN, 0}};
        const double left_s = time_limit_s ? std::clamp(*time_limit_s + paused_s_ - elapsed_s(),
                                                        is_paused_ ? 0.05 : 0.0, 3600.0)
                                           : 3600.0;
        ::poll(watched, 2, static_cast<int>(std::ceil(left_s * 1000)));

        if (const auto signal = interruptions.take();
            signal && (kind == Kind::program || !signal->from_terminal)) {
            ending.interruption = signal->number;
            const int passed_on = kind == Kind::interactive_shell ? SIGHUP : signal->number;
            end_family(Outcome::cancelled, signal->from_terminal ? 0 : passed_on);
            break;
        }
        if (watched[0].revents != 0) {
            break;
        }
        if (time_limit_s && !is_paused_ && elapsed_s() >= *time_limit_s + paused_s_) {
            ending.timed_out = true;
            end_family(Outcome::time_limit, SIGTERM);
            break;
        }
        reap_orphans();
    }
    ending.status = process_.wait();
    ending.wall_s = elapsed_s();
    return ending;
}

double Child::elapsed_s() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

void Child::end_family(Outcome reason, int first_signal) {
    cut_short_ = reason;
    signal_family(first_signal);
    process_.wait_for(grace);
    process_.signal(SIGKILL);
    // One that is being killed may just have forked. One that is stuck in the kernel must not hold us for
    // ever.
    for (int round = 0; round < 200 && signal_family(SIGKILL); ++round) {
        std::this_thread::sleep_for(5ms);
    }
    process_.wait();
    reap_orphans();
}

/// Leaves alone the children of other threads, which wait for their own.
void Child::reap_orphans() const {
    for (;;) {
        siginfo_t ended{};
        if (::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WNOTHREAD) != 0 || ended.si_pid == 0 ||
            ended.si_pid == id()) {
            return;
        }
        ::waitpid(ended.si_pid, nullptr, WNOHANG);
    }
}

} // namespace warproom::cli
