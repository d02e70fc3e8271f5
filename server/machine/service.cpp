#include "server/machine/service.hpp"

#include "core/failure/failure.hpp"

#include <poll.h>
#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/signalfd.h>

#include <csignal>
#include <cstdio>

namespace warproom {
namespace {

Descriptor take_over_signals() {
    std::signal(SIGPIPE, SIG_IGN);
    // An ignored SIGCHLD, which is inherited, would hide how workers end.
    std::signal(SIGCHLD, SIG_DFL);
    sigset_t stops;
    ::sigemptyset(&stops);
    ::sigaddset(&stops, SIGTERM);
    ::sigaddset(&stops, SIGINT);
    ::pthread_sigmask(SIG_BLOCK, &stops, nullptr);
    return Descriptor(::signalfd(-1, &stops, SFD_CLOEXEC));
}

} // namespace

void log_info(const std::string& message) {
    spdlog::info(message);
}

void log_warning(const std::string& message) {
    spdlog::warn(message);
}

int Service::run(const std::string& name, const std::function<void(const Service&)>& body) {
    Descriptor stop = take_over_signals();
    spdlog::init_thread_pool(1024, 1);
    spdlog::set_default_logger(spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>(name));
    int status = 0;
    try {
        body(Service(name, std::move(stop)));
    } catch (const std::exception& error) {
        spdlog::error(error.what());
        status = 1;
    }
    spdlog::shutdown();
    return status;
}

Service::Service(std::string name, Descriptor stop)
    : name_(std::move(name)), home_(Home::current()), folder_(home_.service_folder(name_)),
      lock_(LockFile::try_acquire(lock_file())), stop_(std::move(stop)) {
    // A child that a killed service had just forked holds the lock until it executes its program.
    for (int tries = 0; !lock_ && tries < 10 && !wait_for_stop(std::chrono::milliseconds(50)); ++tries) {
        lock_ = LockFile::try_acquire(lock_file());
    }
    if (!lock_) {
        throw Failure(Cause::conflict, "Another " + name_ + " is already running in " + folder_.string() +
                                           ". Stop it, or give this one a WARPROOM_HOME of its own.");
    }
    if (!stop_.is_open()) {
        throw Failure(Cause::internal, "Could not watch for signals. Check the limit on open files.");
    }
}

bool Service::wait_for_stop(std::chrono::milliseconds limit) const {
    pollfd watched{stop_.get(), POLLIN, 0};
    return ::poll(&watched, 1, static_cast<int>(limit.count())) > 0;
}

void Service::announce_ready(const std::string& detail) const {
    std::printf("ready: %s %s\n", name_.c_str(), detail.c_str());
    std::fflush(stdout);
}

} // namespace warproom
