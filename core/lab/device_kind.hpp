#pragma once

#include <cstdint>
#include <string>

namespace warproom {

/// What a device runs, and so what a program was built for.
enum class DeviceKind { cuda, cpu };

/// `--device`; `automatic` prefers a GPU.
enum class DevicePreference { automatic, gpu, cpu };

/// A device as its node finds it.
struct DeviceDescription {
    std::string key; ///< stable on its machine: "GPU-<uuid>" or "cpu"
    DeviceKind kind = DeviceKind::cuda;
    std::string name;
    std::uint64_t memory_bytes = 0;
    int architecture = 0; ///< 90 for sm_90; 0 for the CPU device
    int processors = 0;   ///< multiprocessors or cores
};

} // namespace warproom
