#include "app/lab_access/supervisor.hpp"

#include "app/lab_access/embedded_services.hpp"
#include "app/lab_access/peer.hpp"

#include <poll.h>
#include <sys/signalfd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace warproom {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int most_restarts_a_minute = 5;

std::chrono::seconds idle_limit() {
    const char* chosen = std::getenv("WARPROOM_IDLE_SECONDS");
    const long seconds = chosen != nullptr ? std::strtol(chosen, nullptr, 10) : 0;
    return seconds > 0 ? std::chrono::seconds(seconds) : 10min;
}

Descriptor watch_stop_signals() {
    sigset_t signals;
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGTERM);
    ::sigaddset(&signals, SIGINT);
    ::sigprocmask(SIG_BLOCK, &signals, nullptr);
    return Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC));
}

/// The socket's name is the guard within one network namespace, and this lock across them.
LockFile claim(const Home& lab) {
    for (int attempt = 0; attempt < 20; ++attempt) {
        if (auto lock = LockFile::try_acquire(lab.state_folder() / "supervisor.lock")) {
            return std::move(*lock);
        }
        std::this_thread::sleep_for(100ms); // a killed supervisor may still be on its way out
    }
    throw Failure(Cause::conflict, "It is running in another container or network namespace. Run 'warproom "
                                   "stop' there, or set WARPROOM_HOME to another folder.");
}

std::string last_lines(const Path& log, std::uintmax_t from) {
    const std::string text = read_file(log).value_or("");
    std::size_t start = std::min<std::size_t>(from, text.size());
    if (constexpr std::size_t longest = 600; text.size() - start > longest) {
        start = text.find('\n', text.size() - longest) + 1;
    }
    return text.substr(start, 2000);
}

class Supervisor {
public:
    explicit Supervisor(Home lab) : lab_(std::move(lab)) {}

    /// Returns once the lab should end and its services have. Throws Failure if they cannot be started.
    void run() {
        const LockFile claimed = claim(lab_);
        EmbeddedServices services(lab_);
        services.start_missing();
        last_used_ = Clock::now();
        while (serve(services) && !is_idle(services)) {
        }
    }

    void refuse_those_waiting(const std::string& reason) {
        while (listener_.wait(POLLIN, 0ms) == POLLIN) {
            greet(Refusal{reason});
        }
    }

    /// Leaves the connections for the system to close, so that `stop` returns only as this process ends.
    void leave_connections_open() {
        listener_ = {};
        for (Socket& user : users_) {
            user.release();
        }
    }

private:
    /// Waits for one round of events. False when the lab should end.
    bool serve(EmbeddedServices& services) {
        std::vector<pollfd> watched{{signals_.get(), POLLIN, 0}, {listener_.descriptor(), POLLIN, 0}};
        for (const int descriptor : services.exit_descriptors()) {
            watched.push_back({descriptor, POLLIN, 0});
        }
        const std::size_t service_end = watched.size();
        for (const Socket& user : users_) {
            watched.push_back({user.descriptor(), POLLIN, 0});
        }
        ::poll(watched.data(), watched.size(), 1000);

        std::error_code ignored;
        if (watched[0].revents != 0 || !std::filesystem::exists(sign_in_file(lab_), ignored)) {
            return false; // told to end, or its home was deleted
        }
        if (!users_.empty()) {
            last_used_ = Clock::now();
        }
        if (!hear_users()) {
            return false;
        }
        for (std::size_t index = 2; index < service_end; ++index) {
            if (watched[index].revents != 0) {
                restart(services);
                break;
            }
        }
        if (watched[1].revents != 0) {
            greet(LabReady{});
        }
        return true;
    }

    /// Forgets those who have left. False when one asks to stop.
    bool hear_users() {
        bool stop = false;
        std::erase_if(users_, [&](const Socket& user) {
            try {
                if (user.wait(POLLIN, 0ms) != 0) {
                    user.receive<StopLab>(1s);
                    stop = true;
                }
                return false;
            } catch (const Failure&) {
                return true;
            }
        });
        return !stop;
    }

    void greet(const SupervisorGreeting& greeting) {
        try {
            if (auto user = listener_.accept(0ms); user && own_peer(*user)) {
                user->send(greeting);
                users_.push_back(std::move(*user));
            }
        } catch (const Failure& failure) {
            std::fprintf(stderr, "A command left before the lab could answer. %s\n", failure.what());
        }
    }

    void restart(EmbeddedServices& services) {
        std::erase_if(restarts_, [](Clock::time_point time) { return Clock::now() - time > 1min; });
        restarts_.push_back(Clock::now());
        if (restarts_.size() > most_restarts_a_minute) {
            throw Failure(Cause::internal, "Its services keep ending.");
        }
        services.start_missing();
    }

    bool is_idle(const EmbeddedServices& services) {
        if (!users_.empty() || Clock::now() - last_used_ < idle_limit()) {
            return false;
        }
        last_used_ = Clock::now();
        return !services.is_busy(); // a program left running in the background has no command to speak for it
    }

    Home lab_;
    Socket listener_{supervisor_descriptor};
    Descriptor signals_ = watch_stop_signals();
    std::vector<Socket> users_;
    Clock::time_point last_used_;
    std::vector<Clock::time_point> restarts_;
};

} // namespace

int supervise_embedded_lab() {
    int listening = 0;
    socklen_t size = sizeof listening;
    if (::getsockopt(supervisor_descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) != 0 ||
        listening == 0) {
        throw Failure(Cause::bad_input, "The embedded lab starts by itself. Try 'warproom status'.");
    }
    // The parent ends at once, so the command that started it is left with no child to wait for.
    if (const pid_t child = ::fork(); child != 0) {
        return child > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }

    const Home lab = Home::current();
    const Path log = embedded_lab_log(lab);
    std::error_code ignored;
    const std::uintmax_t log_start = std::filesystem::file_size(log, ignored);
    Supervisor supervisor(lab);
    int status = EXIT_SUCCESS;
    try {
        supervisor.run();
    } catch (const std::exception& failure) {
        const std::string problem = std::string("The embedded lab could not start. ") + failure.what();
        const std::string logged = last_lines(log, log_start);
        supervisor.refuse_those_waiting(
            logged.empty() ? problem : problem + "\n" + logged + "There is more in " + log.string() + ".");
        std::fprintf(stderr, "%s\n", problem.c_str());
        status = EXIT_FAILURE;
    }
    supervisor.leave_connections_open();
    return status;
}

} // namespace warproom
