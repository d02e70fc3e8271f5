#pragma once

#include "server/worker/program_link.hpp"
#include "server/worker/timed_device.hpp"

#include <thread>

namespace warproom::gpu {

/// The serving thread may be inside the driver for ever. This one meanwhile tells the program and the node
/// that the worker is alive, and takes the node's orders. It ends the process, and with it all that the run
/// holds, when the node says so, or when the program or the node has gone.
class Watchdog {
public:
    Watchdog(ProgramLink& link, const TimedDevice& timed, const Socket& control);
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog();

private:
    void watch();
    void take_order();
    [[noreturn]] void abandon_run(RunReport report);

    ProgramLink& link_;
    const TimedDevice& timed_;
    const Socket& control_;
    std::pair<Socket, Socket> stop_;
    std::thread thread_;
};

} // namespace warproom::gpu
