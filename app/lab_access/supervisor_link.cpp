#include "app/lab_access/supervisor_link.hpp"

#include "app/lab_access/peer.hpp"
#include "app/lab_access/supervisor.hpp"
#include "core/home/installation.hpp"
#include "core/process/process.hpp"

#include <poll.h>

namespace warproom {
namespace {

constexpr std::chrono::minutes longest_start_or_stop{4};
constexpr std::uintmax_t largest_log = 1 << 20;

std::optional<Socket> connect_to_supervisor(const Home& lab) {
    Socket supervisor;
    try {
        supervisor = Socket::connect_unix(supervisor_socket(lab));
    } catch (const Failure&) {
        return std::nullopt;
    }
    if (!own_peer(supervisor)) {
        throw Failure(Cause::forbidden, "Another user is running the embedded lab in " +
                                            lab.root()->string() +
                                            ". Set WARPROOM_HOME to a folder of your own.");
    }
    return supervisor;
}

/// Empty when the supervisor has gone.
std::optional<SupervisorGreeting> next_message(const Socket& supervisor, const Home& lab) {
    if (supervisor.wait(POLLIN, longest_start_or_stop) == 0) {
        throw Failure(Cause::internal,
                      "The embedded lab does not answer. See " + embedded_lab_log(lab).string() + ".");
    }
    try {
        return supervisor.receive<SupervisorGreeting>(std::chrono::seconds(5));
    } catch (const Failure&) {
        return std::nullopt;
    }
}

bool becomes_ready(const Socket& supervisor, const Home& lab) {
    const auto greeting = next_message(supervisor, lab);
    if (greeting && std::holds_alternative<Refusal>(*greeting)) {
        throw Failure(Cause::internal, std::get<Refusal>(*greeting).reason);
    }
    return greeting.has_value();
}

void set_long_log_aside(const Path& log) {
    std::error_code error;
    if (std::filesystem::file_size(log, error) > largest_log && !error) {
        std::filesystem::rename(log, log.string() + ".old", error);
    }
}

/// The socket listens before the supervisor exists, so everyone who comes during the start simply waits on
/// it.
Socket start_supervisor(const Home& lab, const std::function<void()>& on_start) {
    const LockFile starting = LockFile::acquire(lab.state_folder() / "start.lock");
    if (auto supervisor = connect_to_supervisor(lab)) {
        return std::move(*supervisor);
    }
    if (on_start) {
        on_start();
    }
    set_long_log_aside(embedded_lab_log(lab));
    const Socket listener = Socket::listen_unix(supervisor_socket(lab));
    Socket supervisor = Socket::connect_unix(supervisor_socket(lab));
    Process({.program = installed_program("warproom"),
             .arguments = {supervisor_command},
             .environment = {{home_variable, lab.root()->string()}, {launcher_variable, std::nullopt}},
             .folder = "/",
             .input = Redirect::null(),
             .output = Redirect::file(embedded_lab_log(lab)),
             .errors_join_output = true,
             .descriptor_3 = listener.descriptor(),
             .grouping = Grouping::own_session})
        .wait();
    return supervisor;
}

} // namespace

std::optional<Socket> join_running_lab(const Home& lab) {
    auto supervisor = connect_to_supervisor(lab);
    if (!supervisor || !becomes_ready(*supervisor, lab)) {
        return std::nullopt;
    }
    return supervisor;
}

Socket join_or_start_lab(const Home& lab, const std::function<void()>& on_start) {
    if (auto supervisor = join_running_lab(lab)) {
        return std::move(*supervisor);
    }
    // The supervisor that answers may be one that is just ending.
    for (int attempt = 0; attempt < 3; ++attempt) {
        Socket supervisor = start_supervisor(lab, attempt == 0 ? on_start : nullptr);
        if (becomes_ready(supervisor, lab)) {
            return supervisor;
        }
    }
    throw Failure(Cause::internal, "The embedded lab ended as soon as it started. See " +
                                       embedded_lab_log(lab).string() + ".");
}

bool stop_lab(const Home& lab) {
    const auto supervisor = connect_to_supervisor(lab);
    if (!supervisor) {
        return false;
    }
    if (supervisor->wait(POLLOUT, std::chrono::seconds(5)) == POLLOUT) {
        supervisor->send(StopLab{});
    }
    while (next_message(*supervisor, lab)) {
    }
    return true;
}

} // namespace warproom
