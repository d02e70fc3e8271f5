#pragma once

#include "core/protocol/data_path.hpp"
#include "gpu/transport/channel.hpp"

namespace warproom::gpu {

/// A run that has been let in.
struct Entry {
    std::unique_ptr<Channel> channel;
    Admission admission;
    double queue_s = 0;
};

/// A further connection to the run's worker, before its handshake; empty if the node will not give one.
std::optional<Socket> knock_for_lane(const Admission& admission);

/// The library's line to the `warproom run` or `warproom shell` above it, which speaks to the hub for it.
class LauncherLink {
public:
    /// Asks the launcher for a ticket and presents it to the node. Throws Failure: `unassigned` if there is
    /// no launcher or it refuses. The launcher is given the trace, unless that is -1.
    Entry enter(std::optional<DeviceKind> built_for, int trace_descriptor,
                DevicePreference device = DevicePreference::automatic);

    /// Why an OpenCL program would get no such device; empty if it would. It takes no slot.
    static std::optional<std::string> ask_for_opencl_device(DevicePreference device);

    /// After `enter`, in a run with several devices: a line of its own for each but the first.
    std::vector<LauncherLink> take_further_links() { return std::exchange(further_, {}); }

    /// The launcher may have gone; the node then still records the run.
    void report(const RunReport& report) noexcept;

private:
    Admission ask_for_admission(AdmissionRequest request, int trace_descriptor);

    Socket socket_;
    std::vector<LauncherLink> further_;
};

} // namespace warproom::gpu
