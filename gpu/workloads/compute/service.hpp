#pragma once

#include "gpu/workloads/compute/device.hpp"

namespace warproom::compute {

/// What `warproom kernels serve` tells the build that it starts.
struct Placed {
    std::string label;
    std::string warproom; ///< the command, for compiling
};

/// What the benchmark sets Java against: the seconds of each sort of random ints, with its transfers.
std::vector<double> time_sorts(Device device, std::size_t count, int repeats);

/// All of the `main` of a build, whose arguments are LABEL WARPROOM [COUNT REPEATS]. It answers the requests
/// of messages.hpp until their socket closes. With the last two it times sorts, and prints their seconds.
int serve_engine(int argc, char** argv, std::unique_ptr<Engine> (*make)(const Placed&));

} // namespace warproom::compute
