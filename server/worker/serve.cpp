#include "server/worker/serve.hpp"

#include "server/worker/executor.hpp"
#include "server/worker/watchdog.hpp"

#include <poll.h>

namespace warproom::gpu {
namespace {

constexpr std::size_t image_cache_bytes = std::size_t{256} << 20;
constexpr std::size_t image_cache_count = 256;

struct Served {
    RunReport report;
    bool device_is_healthy = true;
};

Served serve_program(Workbench& bench, ProgramLink& link, std::uint64_t share_bytes, const Socket& control) {
    Executor executor(bench, link, share_bytes);
    std::optional<std::string> lab_failure;
    try {
        const Watchdog watchdog(link, executor.timed(), control);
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
    auto [run, socket] = await_run(control);
    if (bench.device.wake() != cudaSuccess) {
        return {{.outcome = Outcome::lab_failure, .detail = "Other programs had filled the device's memory."},
                false};
    }
    std::optional<ProgramLink> link;
    try {
        link.emplace(std::move(socket), run.run_key);
    } catch (const Failure& failure) {
        return {{.outcome = Outcome::crashed, .detail = failure.what()}};
    }
    return serve_program(bench, *link, run.memory_bytes, control);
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

} // namespace

void serve_runs(Device& device, bool is_cpu_device, const Socket& control, const Turns& turns) {
    Workbench bench(device, is_cpu_device, turns);
    Channel::prepare(Channel::Side::worker);
    for (;;) {
        bench.turns.release();
        const std::uint64_t library_bytes = bench.libraries.own_bytes();
        control.send(WorkerNotice(
            WorkerReady{device.own_bytes() + library_bytes, device.awake_bytes() + library_bytes}));
        if (control.wait(POLLIN, Libraries::idle_before_preparing) == 0) {
            bench.libraries.prepare();
        }
        const Served served = serve_run(bench, control);
        control.send(WorkerNotice(RunEnded{served.report}));
        if (!served.device_is_healthy) {
            return;
        }
        bench.turns.take(false);
        bench.libraries.wipe();
        if (device.wipe() != cudaSuccess || !device.is_reusable()) {
            return;
        }
        trim_images(bench.images);
    }
}

} // namespace warproom::gpu
