#include "server/worker/watchdog.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

namespace warproom::gpu {
namespace {

using namespace std::chrono_literals;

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

Watchdog::Watchdog(ProgramLink& link, const TimedDevice& timed, const Socket& control)
    : link_(link), timed_(timed), control_(control), stop_(Socket::make_pair()), thread_([this] {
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
    std::array<pollfd, 3> watched{{{stop_.second.descriptor(), POLLRDHUP, 0},
                                   {control_.descriptor(), POLLIN, 0},
                                   {link_.socket().descriptor(), POLLRDHUP, 0}}};
    const auto& [stop, node, program] = watched;
    while (program.revents == 0 && !peer_has_vanished(link_.socket())) {
        const int events = ::poll(watched.data(), watched.size(), heartbeat_interval.count());
        if (stop.revents != 0) {
            return;
        }
        if (node.revents != 0) {
            take_order();
        } else if (events == 0) {
            control_.send(WorkerNotice(timed_.pulse()));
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
        link_.send_between_frames(FrameKind::ending,
                                  wire::encode(Fault{status_for(end->outcome), end->outcome, end->reason}));
        abandon_run({.outcome = end->outcome, .detail = end->reason});
    }
    link_.offer_lane(control_.receive_socket(silence_limit));
}

void Watchdog::abandon_run(RunReport report) {
    report.gpu_s = std::chrono::duration<double>(timed_.busy_so_far()).count();
    control_.send(WorkerNotice(RunEnded{std::move(report)}));
    std::_Exit(EXIT_SUCCESS);
}

} // namespace warproom::gpu
