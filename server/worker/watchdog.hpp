#pragma once

#include "server/worker/program_link.hpp"
#include "server/worker/timed_device.hpp"

#include <thread>

namespace warproom::gpu {

/// Waits for the node's next run, and takes its program's socket.
std::pair<ServeRun, Socket> await_run(const Socket& control);

/// The serving thread may be inside the driver for ever. This one meanwhile tells the program and the node
/// that the worker is alive, and takes the node's orders. It ends the process, and with it all that the run
/// holds, when the node says so, or when the program or the node has gone.
class Watchdog {
public:
    /// `work` has `pulse` and `busy_so_far`, for any thread.
    template <class Work>
    Watchdog(ProgramLink& link, const Work& work, const Socket& control)
        : Watchdog(link, [&work] { return work.pulse(); }, [&work] { return work.busy_so_far(); }, control) {}
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog();

    /// For a worker in whose process a vendor's library runs kernels: from now on a crash during a run is
    /// reported as that run's fault, not the lab's.
    static void blame_runs_for_crashes();

private:
    Watchdog(ProgramLink& link, std::function<Pulse()> pulse, std::function<Nanoseconds()> busy_so_far,
             const Socket& control);

    void watch();
    void take_order();
    [[noreturn]] void end_run(const EndRun& ending);
    [[noreturn]] void abandon_run(RunReport report);

    ProgramLink& link_;
    std::function<Pulse()> pulse_;
    std::function<Nanoseconds()> busy_so_far_;
    const Socket& control_;
    std::pair<Socket, Socket> stop_;
    std::thread thread_;
};

} // namespace warproom::gpu
