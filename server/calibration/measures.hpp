#pragma once

// The same three measurements, for each kind of device. Each throws Failure.

#include "core/protocol/placement/routes.hpp"

#include <algorithm>
#include <chrono>

namespace warproom::calibration {

/// Larger than any cache, and small enough for any device.
inline constexpr std::size_t buffer_bytes = std::size_t{64} << 20;

/// How many rounds `work(rounds)` does in a second, at its best. It returns when they are done.
template <class Work>
double rounds_a_second(const Work& work) {
    constexpr double long_enough_s = 0.01;
    constexpr unsigned most_rounds = 1U << 24;
    const auto time = [&](unsigned rounds) {
        const auto start = std::chrono::steady_clock::now();
        work(rounds);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    work(1); // the first loads code and touches pages
    unsigned rounds = 1;
    while (rounds < most_rounds && std::min(time(rounds), time(rounds)) < long_enough_s) {
        rounds *= 4;
    }
    return rounds / std::min({time(rounds), time(rounds), time(rounds)});
}

Calibration measure_cuda(const std::string& key);
Calibration measure_opencl(const std::string& key);

} // namespace warproom::calibration
