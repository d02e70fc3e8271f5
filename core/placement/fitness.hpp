#pragma once

// Which devices can run a job at all.

#include "core/lab/device_choice.hpp"
#include "core/lab/needs.hpp"
#include "core/protocol/placement/routes.hpp"

namespace warproom::placement {

/// The oldest GPUs for which CUDA 13 builds. Older ones can still run OpenCL.
inline constexpr int oldest_cuda_architecture = 75;

struct Requirements {
    Needs needs;
    bool exclusive = false;
    bool brings_own_runtime = false; ///< it runs on the server, perhaps with an older CUDA
    /// A share that it has lately run out of. It is kept off such devices only if it has a larger one.
    std::uint64_t exceeded_bytes = 0;
};

/// Which of the program's builds it would run there.
DeviceKind build_for(const Offer& offer, const DeviceDescription& device);

/// The most memory that a run could have there.
std::uint64_t memory_share(const OfferedDevice& offered, bool exclusive);

/// Takes out of the offer the devices that cannot run the job, and returns them with their obstacles. Throws
/// Failure (no_device) if that leaves it nothing to wait for.
std::vector<Candidate> drop_unfit(Offer& offer, const Requirements& requirements);

/// Of those to build for, as nvcc would refuse the whole build over one. It leaves at least one.
void drop_old_architectures(std::vector<int>& architectures);

/// A time for the same work on any device, in no particular unit. Without a calibration it is a guess from
/// the number of processors.
double slowness(const DeviceDescription& device, const std::optional<Calibration>& calibration);
/// The same for all devices that can be taken to be equally quick.
std::string model_name(const DeviceDescription& device);

} // namespace warproom::placement
