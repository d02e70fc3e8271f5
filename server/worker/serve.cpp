#include "server/worker/serve.hpp"

#include "core/protocol/data_path.hpp"
#include "server/worker/executor.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <thread>

namespace warproom::gpu {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t image_cache_bytes = std::size_t{256} << 20;
constexpr std::size_t image_cache_count = 256;

/// A PC that was switched off closes nothing. A program stopped in a debugger still has its packets
/// acknowledged, so it is not mistaken for one.
bool peer_has_vanished(const Socket& socket) {
    constexpr std::uint32_t limit_ms = 15'000;
    tcp_info info{};
    socklen_t size = sizeof info;
    return ::getsockopt(socket.descriptor(), IPPROTO_TCP, TCP_INFO, &info, &size) == 0 &&
           (info.tcpi_retransmits > 0 || info.tcpi_probes > 1) && info.tcpi_last_ack_recv > limit_ms;
}

/// The serving thread may be inside the driver for ever. This one meanwhile tells the program that the worker
/// is alive, and ends the process, and with it all that the run holds, when the program or the node has gone.
class Watchdog {
public:
    Watchdog(ProgramLink& link, const Socket& control)
        : link_(link), control_(control), stop_(Socket::make_pair()), thread_([this] { watch(); }) {}
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog() {
        stop_.first = {};
        thread_.join();
    }

private:
    void watch() {
        std::array<pollfd, 3> watched{{{stop_.second.descriptor(), POLLRDHUP, 0},
                                       {control_.descriptor(), POLLRDHUP, 0},
                                       {link_.socket().descriptor(), POLLRDHUP, 0}}};
        const auto& [stop, node, program] = watched;
        while (program.revents == 0 && !peer_has_vanished(link_.socket())) {
            ::poll(watched.data(), watched.size(), heartbeat_interval.count());
            if (stop.revents != 0) {
                return;
            }
            if (node.revents != 0) {
                std::_Exit(EXIT_FAILURE);
            }
            try {
                link_.send_heartbeat();
            } catch (const Failure&) {
                break;
            }
        }
        // Calls that arrived before the end, the program's last word among them, get time to be served.
        if (stop_.second.wait(POLLRDHUP, 1s) == 0) {
            abandon_run();
        }
    }

    [[noreturn]] void abandon_run() {
        try {
            control_.send(WorkerNotice(RunEnded{{.outcome = Outcome::crashed}}));
        } catch (const Failure&) {
            std::_Exit(EXIT_FAILURE);
        }
        std::_Exit(EXIT_SUCCESS);
    }

    ProgramLink& link_;
    const Socket& control_;
    std::pair<Socket, Socket> stop_;
    std::thread thread_;
};

struct Served {
    RunReport report;
    bool device_is_healthy = true;
};

Served serve_program(Workbench& bench, ProgramLink& link, const Socket& control) {
    Executor executor(bench, link);
    std::optional<std::string> lab_failure;
    try {
        const Watchdog watchdog(link, control);
        while (executor.serve_call()) {
        }
    } catch (const Failure& failure) {
        // A broken connection is the program's end; its launcher knows whether it was the program's doing.
        if (failure.cause() != Cause::unreachable) {
            lab_failure = failure.what();
        }
    }
    const bool device_is_healthy = executor.wind_down();
    RunReport report = executor.report();
    if (lab_failure) {
        report.outcome = Outcome::lab_failure;
        report.detail = *lab_failure;
    }
    return {report, device_is_healthy};
}

Served serve_run(Workbench& bench, const Socket& control) {
    WorkerOrder order;
    Socket socket;
    // Lanes that the last run never used may still be waiting.
    do {
        order = control.receive<WorkerOrder>(Socket::no_limit);
        socket = control.receive_socket(5s);
    } while (!std::holds_alternative<ServeRun>(order));
    std::optional<ProgramLink> link;
    try {
        link.emplace(std::move(socket), std::get<ServeRun>(order).run_key, control);
    } catch (const Failure& failure) {
        return {{.outcome = Outcome::crashed, .detail = failure.what()}};
    }
    return serve_program(bench, *link, control);
}

void trim_images(std::map<ImageHash, Bytes>& images) {
    std::size_t total = 0;
    for (const auto& [hash, image] : images) {
        total += image.size();
    }
    if (total > image_cache_bytes || images.size() > image_cache_count) {
        images.clear();
    }
}

/// The driver does not say what a context holds. Most of it is a kilobyte of stack for every thread that the
/// device can run at once; this comes to 520 MiB on an H100, where 526 are measured.
std::uint64_t estimate_idle_memory(const DeviceFacts& facts) {
    const std::uint64_t threads =
        static_cast<std::uint64_t>(facts.attributes.at(cudaDevAttrMultiProcessorCount)) *
        facts.attributes.at(cudaDevAttrMaxThreadsPerMultiProcessor);
    return threads * 1024 + (std::uint64_t{256} << 20);
}

} // namespace

void serve_runs(Device& device, const Socket& control) {
    Workbench bench(device);
    Channel::prepare(Channel::Side::worker);
    for (;;) {
        control.send(WorkerNotice(WorkerReady{estimate_idle_memory(bench.facts)}));
        const Served served = serve_run(bench, control);
        control.send(WorkerNotice(RunEnded{served.report}));
        if (!served.device_is_healthy || device.wipe() != cudaSuccess || !device.is_reusable()) {
            return;
        }
        trim_images(bench.images);
    }
}

} // namespace warproom::gpu
