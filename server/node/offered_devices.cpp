#include "server/node/offered_devices.hpp"

#include "core/home/installation.hpp"
#include "core/process/process.hpp"
#include "gpu/devices/cpu/cpu_device.hpp"
#include "gpu/devices/cuda/cuda_device.hpp"
#include "gpu/devices/opencl/vendors.hpp"
#include "gpu/transport/socket.hpp"
#include "server/machine/service.hpp"

#include <algorithm>
#include <csignal>

namespace warproom::node {
namespace {

using gpu::opencl::FoundDevice;

/// Lists the OpenCL devices in a process of its own, since vendors' libraries start threads, and may crash or
/// hang. The node looks for its other devices meanwhile.
class OpenclSearch {
public:
    explicit OpenclSearch(bool is_wanted) {
        if (!is_wanted || gpu::opencl::vendor_libraries().empty()) {
            return;
        }
        auto [ours, theirs] = Socket::make_pair();
        process_.emplace(Command{.program = installed_program("warproom-worker"),
                                 .arguments = {"--list-opencl"},
                                 .input = Redirect::null(),
                                 .output = Redirect::null(),
                                 .descriptor_3 = theirs.descriptor(),
                                 .parent_death_signal = SIGKILL});
        socket_ = std::move(ours);
    }

    std::vector<FoundDevice> await() const {
        try {
            return process_ ? socket_.receive<std::vector<FoundDevice>>(std::chrono::seconds(20))
                            : std::vector<FoundDevice>();
        } catch (const Failure&) {
            log_warning("An OpenCL platform crashed or hung while listing its devices, so the node offers no "
                        "OpenCL. Check the platforms with `clinfo`, and restart the node.");
            return {};
        }
    }

private:
    std::optional<Process> process_;
    Socket socket_;
};

bool is_same_hardware(const OwnDevice& device, const FoundDevice& found) {
    return device.kind == DeviceKind::cpu ? found.description.opencl->is_cpu && !device.opencl
                                          : device.key == found.cuda_key;
}

void add_opencl(std::vector<OwnDevice>& devices, const FoundDevice& found, Offer offer) {
    const auto same = std::ranges::find_if(
        devices, [&](const OwnDevice& device) { return is_same_hardware(device, found); });
    if (same != devices.end()) {
        same->opencl = found.description.opencl;
        same->double_precision = found.description.double_precision;
        same->opencl_library = found.library;
    } else if (offer == Offer::all || offer == Offer::opencl ||
               (offer == Offer::automatic && found.description.is_gpu())) {
        devices.push_back({found.description, found.library});
    }
}

} // namespace

std::vector<OwnDevice> find_devices(Offer offer, bool uses_opencl) {
    const OpenclSearch opencl(uses_opencl);
    std::vector<OwnDevice> devices;
    if (offer != Offer::cpu && offer != Offer::opencl) {
        const gpu::GpuSearch search = gpu::find_gpus();
        if (search.gpus.empty() && offer == Offer::gpu) {
            throw Failure(Cause::no_device, "There is no GPU to offer. " + search.problem);
        }
        if (search.gpus.empty()) {
            log_info("There is no GPU to offer. " + search.problem);
        }
        for (const DeviceDescription& gpu : search.gpus) {
            devices.push_back({gpu});
        }
    }
    if (offer == Offer::all || (devices.empty() && offer != Offer::opencl)) {
        devices.push_back({gpu::describe_cpu_device()});
    }
    for (const FoundDevice& found : opencl.await()) {
        add_opencl(devices, found, offer);
    }
    if (devices.empty()) {
        throw Failure(Cause::no_device,
                      "There is no OpenCL device to offer. Install the card's OpenCL driver, "
                      "or PoCL for the CPU, and check it with `clinfo`.");
    }
    for (const OwnDevice& device : devices) {
        log_info("Offering " + device.key + ": " + device.name + ", " +
                 std::to_string(device.memory_bytes >> 20) + " MiB" +
                 (device.opencl ? ", with OpenCL by " + device.opencl->platform : "") + ".");
    }
    return devices;
}

} // namespace warproom::node
