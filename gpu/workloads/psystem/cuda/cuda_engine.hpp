#pragma once

#include "gpu/workloads/psystem/engines/engine.hpp"

namespace warproom::psystem {

/// Starts the device and loads the kernels, which is no part of any simulation. Returns the device's name.
std::string open_cuda_device();

std::unique_ptr<Engine> make_cuda_engine(const System& system, const Settings& settings);

} // namespace warproom::psystem
