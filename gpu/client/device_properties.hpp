#pragma once

#include "gpu/devices/device_types.hpp"

namespace warproom::gpu {

/// Programs choose their path by these flags, so a feature that is not forwarded must read as absent.
void state_forwarded_features(DeviceFacts& facts);

cudaDeviceProp properties_of(const DeviceFacts& facts);

} // namespace warproom::gpu
