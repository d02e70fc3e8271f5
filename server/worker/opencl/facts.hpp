#pragma once

#include "server/worker/opencl/context.hpp"

namespace warproom::gpu::opencl {

/// The device as an OpenCL 1.2 one, with no feature that is not forwarded and no more memory than the share.
std::vector<Fact> forwarded_facts(const Device& device, std::uint64_t share_bytes);

} // namespace warproom::gpu::opencl
