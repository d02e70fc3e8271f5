#include "app/cli/launch/program.hpp"

#include "app/cli/launch/outcomes.hpp"

#include <poll.h>
#include <sys/socket.h>

namespace warproom::cli {
namespace {

constexpr std::chrono::seconds grace{1};

/// Until the connection closes, or the program has been ended.
void take_reports(const Socket& socket, pid_t process, bool is_admitted, RunReport& kept) {
    while (!is_order_to_end(kept.outcome)) {
        const auto report = socket.receive<RunReport>(Socket::no_limit);
        kept.exit_code = report.exit_code;
        if (is_admitted) {
            kept = report;
        }
    }
    // Its calls fail from now on, but few programs look.
    if (socket.wait(POLLRDHUP, grace) == 0) {
        ::kill(process, SIGKILL);
        socket.wait(POLLRDHUP, grace);
    }
    for (;;) {
        const auto last = socket.receive<RunReport>(grace);
        if (is_admitted && last.outcome == kept.outcome) {
            kept = last;
        }
        kept.exit_code = last.exit_code;
    }
}

void attend(Program::Further& device, pid_t process) {
    try {
        if (device.socket.receive<AdmissionRequest>(Socket::no_limit).has_trace) {
            device.trace = device.socket.receive_socket(Socket::no_limit);
        }
        device.socket.send(AdmissionReply(device.admission));
        take_reports(device.socket, process, true, device.report);
    } catch (const Failure&) { // NOLINT(bugprone-empty-catch): the connection has closed, as all do.
    }
}

} // namespace

void Program::await_build() {
    socket.send(AdmissionReply(admission));
    if (socket.receive<AdmissionRequest>(Socket::no_limit).has_trace) {
        trace = socket.receive_socket(Socket::no_limit);
    }
}

void Program::follow(const AdmissionReply& reply) {
    for (Further& device : further) {
        auto [ours, programs] = Socket::make_pair();
        socket.send(AdmissionReply(FurtherDevice{}));
        socket.send_descriptor(programs.descriptor());
        device.socket = std::move(ours);
        device.thread = std::jthread([this, &device] { attend(device, id); });
    }
    socket.send(reply);
    take_reports(socket, id, is_admitted, report);
}

void Program::stop_following() {
    for (Further& device : further) {
        if (device.thread.joinable()) {
            ::shutdown(device.socket.descriptor(), SHUT_RD); // what it has sent can still be read
            device.thread.join();
        }
    }
}

Outcome Program::outcome() const {
    Outcome found = report.outcome;
    for (const Further& device : further) {
        if (!is_beyond_exit_status(found) && is_beyond_exit_status(device.report.outcome)) {
            found = device.report.outcome;
        }
    }
    return found;
}

} // namespace warproom::cli
