// Measures one device for a second or so, and prints its Calibration as JSON.

#include "core/protocol/json.hpp"
#include "gpu/devices/cpu/cpu_device.hpp"
#include "server/calibration/measures.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <thread>

namespace warproom::calibration {
namespace {

constexpr std::size_t chains = 32;

template <class Work>
void on_each(std::size_t cores, const Work& work) {
    std::vector<std::jthread> threads;
    threads.reserve(cores);
    for (std::size_t core = 0; core < cores; ++core) {
        threads.emplace_back(work, core);
    }
}

float multiply_and_add(unsigned rounds, float first) {
    std::array<float, chains> values{};
    std::iota(values.begin(), values.end(), first);
    for (unsigned round = 0; round < rounds; ++round) {
        for (float& value : values) {
            value = value * 0.5F + 0.5F;
        }
    }
    return std::accumulate(values.begin(), values.end(), 0.0F);
}

/// Its kernels are native code on all cores, and its memory is the server's.
Calibration measure_cpu() {
    const auto cores = static_cast<std::size_t>(gpu::describe_cpu_device().processors);
    std::atomic<float> result;
    const double arithmetic = rounds_a_second([&](unsigned rounds) {
        on_each(cores,
                [&](std::size_t core) { result = multiply_and_add(rounds, static_cast<float>(core)); });
    });
    std::vector<char> memory(2 * buffer_bytes, 1);
    const auto copies = [&](std::size_t threads) {
        const std::size_t part = buffer_bytes / threads;
        return rounds_a_second([&](unsigned rounds) {
            for (unsigned round = 0; round < rounds; ++round) {
                on_each(threads, [&](std::size_t thread) {
                    std::memcpy(&memory[buffer_bytes + thread * part], &memory[thread * part], part);
                });
            }
        });
    };
    return {arithmetic * static_cast<double>(cores) * chains * 2 / 1e9,
            copies(cores) * 2 * buffer_bytes / 1e9, copies(1) * buffer_bytes / 1e9};
}

Calibration measure(const std::string& key) {
    if (key == gpu::cpu_device_key) {
        return measure_cpu();
    }
    return key.starts_with("GPU-") ? measure_cuda(key) : measure_opencl(key);
}

} // namespace
} // namespace warproom::calibration

int main(int argc, char** argv) {
    if (argc != 2 || argv[1][0] == '-') {
        static_cast<void>(
            std::fputs("warproom-calibrate is started by the node. See 'warproom place --help'.\n", stderr));
        return 2;
    }
    try {
        std::puts(warproom::to_json(warproom::calibration::measure(argv[1])).c_str());
        return std::fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& failure) {
        static_cast<void>(std::fprintf(stderr, "%s\n", failure.what()));
        return EXIT_FAILURE;
    }
}
