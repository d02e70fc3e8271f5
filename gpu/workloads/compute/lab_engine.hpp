#pragma once

#include "gpu/workloads/compute/engine.hpp"

#include <optional>

namespace warproom::compute {

struct Choice {
    /// Empty for the one that suits the device: CUDA on NVIDIA's GPUs, and otherwise OpenCL if it has that.
    std::optional<Backend> backend;
    /// "auto" for the one on which the hub predicts the earliest finish; "gpu" or "cpu"; or a label.
    std::string device = "auto";
    std::string program = "kernels"; ///< the run's name. The hub learns of each name, and of each `task`
    std::string task;
    std::string warproom = "warproom"; ///< the command
    bool exclusive = false;
};

/// A device of the lab, or with Backend::cpu this machine's cores. The run is held by a child process, so
/// that a program may have several, and outlives their faults and limits. It begins here, and `describe`
/// waits for its slot.
std::unique_ptr<Engine> open_engine(const Choice& choice);

} // namespace warproom::compute
