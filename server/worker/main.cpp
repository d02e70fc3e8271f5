#include "core/protocol/data_path.hpp"
#include "gpu/devices/cpu/cpu_device.hpp"
#include "gpu/devices/cuda/cuda_device.hpp"
#include "gpu/devices/opencl/vendors.hpp"
#include "server/worker/confinement.hpp"
#include "server/worker/opencl/serve.hpp"
#include "server/worker/serve.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cstdio>

namespace {

using namespace warproom;

gpu::Turns take_seat(const Socket& control) {
    const auto order = control.receive<TakeSeat>(Socket::no_limit);
    const Socket file = control.receive_socket(Socket::no_limit);
    void* board =
        ::mmap(nullptr, sizeof(TurnBoard), PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
    if (board == MAP_FAILED) {
        throw system_failure(Cause::internal, "Could not map the memory that a device's workers share");
    }
    return {*static_cast<TurnBoard*>(board), order.seat, {}};
}

int run_worker(const std::string& device_key, bool is_opencl, bool is_confined) {
    const Socket control(worker_control_descriptor);
    // The timeline polls the device at intervals far shorter than the default slack of 50 us.
    ::prctl(PR_SET_TIMERSLACK, 1000);
    const gpu::Turns turns = take_seat(control);
    gpu::Device* device = nullptr;
    try {
        if (is_opencl) {
            gpu::opencl::serve_runs(device_key, is_confined, control, turns);
            return EXIT_SUCCESS;
        }
        // Never closed: that would wait for a kernel that may not end, and the process's exit frees it all.
        device =
            (device_key == gpu::cpu_device_key ? gpu::open_cpu_device() : gpu::open_cuda_device(device_key))
                .release();
        if (is_confined) {
            gpu::confine_process();
        }
    } catch (const Failure& failure) {
        control.send(WorkerNotice(Refusal{failure.what()}));
        return EXIT_FAILURE;
    }
    gpu::serve_runs(*device, device_key == gpu::cpu_device_key, control, turns);
    return EXIT_SUCCESS;
}

} // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    const auto has = [&](const char* flag) { return std::ranges::count(words, flag) != 0; };
    if (words.empty() || (words.front().starts_with('-') && !has("--list-opencl"))) {
        static_cast<void>(
            std::fputs("warproom-worker is started by the node. Run 'warproom node'.\n", stderr));
        return 2;
    }
    try {
        if (has("--list-opencl")) {
            Socket(worker_control_descriptor).send(gpu::opencl::find_devices());
            std::_Exit(EXIT_SUCCESS);
        }
        std::_Exit(run_worker(words.front(), has("--opencl"), has("--confined")));
    } catch (const std::exception& error) {
        const auto* failure = dynamic_cast<const Failure*>(&error);
        const bool node_let_go = failure != nullptr && failure->cause() == Cause::unreachable;
        if (!node_let_go) {
            static_cast<void>(std::fprintf(stderr, "warproom-worker: %s\n", error.what()));
        }
        std::_Exit(node_let_go ? EXIT_SUCCESS : EXIT_FAILURE);
    }
}
