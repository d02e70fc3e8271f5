#include "server/worker/watchdog.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <csignal>

namespace warproom::gpu {
namespace {

using namespace std::chrono_literals;

/// An eventfd, to which a thread that has crashed writes.
int crash_bell = -1;

/// A PC that was switched off closes nothing. A program stopped in a debugger still has its packets
/// acknowledged, so it is not mistaken for one.
bool peer_has_vanished(const Socket& socket) {
    constexpr std::uint32_t limit_ms = 15'000;
    tcp_info info{};
    socklen_t size = sizeof info;
    return ::getsockopt(socket.descriptor(), IPPROTO_TCP, TCP_INFO, &info, &size) == 0 &&
           (info.tcpi_retransmits > 0 || info.tcpi_probes > 1) && info.tcpi_last_ack_recv > limit_ms;
}

Status status_for(Outcome outcome) {
    switch (outcome) {
    case Outcome::time_limit:
        return cudaErrorLaunchTimeout;
    case Outcome::memory_limit:
        return cudaErrorMemoryAllocation;
    default:
        return cudaErrorDevicesUnavailable;
    }
}

} // namespace

std::pair<ServeRun, Socket> await_run(const Socket& control) {
    // Orders for the last run may still be waiting.
    for (;;) {
        const auto order = control.receive<WorkerOrder>(Socket::no_limit);
        Socket socket = std::holds_alternative<EndRun>(order) ? Socket() : control.receive_socket(5s);
        if (const auto* run = std::get_if<ServeRun>(&order)) {
            return {*run, std::move(socket)};
        }
    }
}

void Watchdog::blame_runs_for_crashes() {
    crash_bell = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const auto on_crash = [](int /*number*/) {
        const eventfd_t once = 1;
        if (::write(crash_bell, &once, sizeof once) > 0) {
            ::sleep(2); // meanwhile the watchdog, if there is one, ends the process
        }
        std::_Exit(EXIT_FAILURE);
    };
    for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT}) {
        static_cast<void>(std::signal(number, on_crash));
    }
}

Watchdog::Watchdog(ProgramLink& link, std::function<Pulse()> pulse, std::function<Nanoseconds()> busy_so_far,
                   const Socket& control)
    : link_(link), pulse_(std::move(pulse)), busy_so_far_(std::move(busy_so_far)), control_(control),
      stop_(Socket::make_pair()), thread_([this] {
          try {
              watch();
          } catch (const Failure&) {
              std::_Exit(EXIT_FAILURE); // the node has gone
          }
      }) {}

Watchdog::~Watchdog() {
    stop_.first = {};
    thread_.join();
}

void Watchdog::watch() {
    std::array<pollfd, 4> watched{{{stop_.second.descriptor(), POLLRDHUP, 0},
                                   {control_.descriptor(), POLLIN, 0},
                                   {link_.socket().descriptor(), POLLRDHUP, 0},
                                   {crash_bell, POLLIN, 0}}};
    const auto& [stop, node, program, crash] = watched;
    while (program.revents == 0 && !peer_has_vanished(link_.socket())) {
        const int events = ::poll(watched.data(), watched.size(), heartbeat_interval.count());
        if (stop.revents != 0) {
            return;
        }
        if (crash.revents != 0) {
            end_run({Outcome::gpu_fault, "A kernel crashed on the device. Look for an index that is out of "
                                         "range, or an argument of the wrong type."});
        }
        if (node.revents != 0) {
            take_order();
        } else if (events == 0) {
            control_.send(WorkerNotice(pulse_()));
            if (!link_.send_between_frames(FrameKind::heartbeat, {})) {
                break;
            }
        }
    }
    // Calls that arrived before the end, the program's last word among them, get time to be served.
    if (stop_.second.wait(POLLRDHUP, 1s) == 0) {
        abandon_run(peer_has_vanished(link_.socket())
                        ? RunReport{.outcome = Outcome::lab_failure,
                                    .detail = "The PC stopped answering: it lost its network or its power."}
                        : RunReport{.outcome = Outcome::crashed});
    }
}

void Watchdog::take_order() {
    const auto order = control_.receive<WorkerOrder>(silence_limit);
    if (const auto* end = std::get_if<EndRun>(&order)) {
        end_run(*end);
    }
    link_.offer_lane(control_.receive_socket(silence_limit));
}

void Watchdog::end_run(const EndRun& ending) {
    link_.send_between_frames(FrameKind::ending,
                              wire::encode(Fault{status_for(ending.outcome), ending.outcome, ending.reason}));
    abandon_run({.outcome = ending.outcome, .detail = ending.reason});
}

void Watchdog::abandon_run(RunReport report) {
    report.gpu_s = std::chrono::duration<double>(busy_so_far_()).count();
    control_.send(WorkerNotice(RunEnded{std::move(report)}));
    std::_Exit(EXIT_SUCCESS);
}

} // namespace warproom::gpu
