#include "gpu/devices/cpu/compiler/workshop.hpp"

#include "core/failure/failure.hpp"
#include "core/process/capture.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fstream>
#include <thread>

namespace warproom::gpu::cpu {
namespace {

std::atomic<int> ending_signal = 0;

} // namespace

Workshop::DelayedEnd::DelayedEnd() {
    for (const int number : {SIGINT, SIGTERM}) {
        std::signal(number, [](int received) { ending_signal = received; });
    }
}

Workshop::DelayedEnd::~DelayedEnd() {
    if (ending_signal != 0) {
        std::signal(ending_signal, SIG_DFL);
        std::raise(ending_signal);
    }
}

Workshop::Workshop() : free_cores_(std::max(2U, std::thread::hardware_concurrency())) {}

Path Workshop::write(const Path& file, const std::string& content) {
    if (!(std::ofstream(file, std::ios::binary) << content << std::flush)) {
        throw system_failure(Cause::internal, "Cannot write " + file.string());
    }
    return file;
}

Step Workshop::run(const Path& program, const Words& arguments) {
    free_cores_.acquire();
    const std::unique_ptr<Workshop, void (*)(Workshop*)> hold(
        this, [](Workshop* workshop) { workshop->free_cores_.release(); });
    if (ending_signal != 0) {
        return {false, ""};
    }
    const Captured result =
        run_and_capture({.program = program, .arguments = arguments, .parent_death_signal = SIGKILL});
    const std::string end = result.status.code || ending_signal != 0
                                ? ""
                                : program.filename().string() + " " + result.status.describe() + ".\n";
    return {result.status.succeeded(), result.errors + end};
}

} // namespace warproom::gpu::cpu
