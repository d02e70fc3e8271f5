#pragma once

#include "gpu/workloads/compute/service.hpp"

namespace warproom::compute {

/// Which of the two forms of each kernel it takes.
enum class Tuning { by_device, for_gpu, for_cpu };

/// On the default device of the first platform, which in a run is the one that the hub chose.
std::unique_ptr<Engine> make_opencl_engine(const Placed& placed, Tuning tuning = Tuning::by_device);

} // namespace warproom::compute
