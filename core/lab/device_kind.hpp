#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace warproom {

/// What a device runs, and so what a program was built for. A device of the kind `opencl` runs nothing else;
/// one of the other kinds may run OpenCL too.
enum class DeviceKind { cuda, cpu, opencl };

/// `--device`; `automatic` prefers a GPU.
enum class DevicePreference { automatic, gpu, cpu };

/// A device as its OpenCL platform shows it.
struct OpenclDescription {
    std::string platform;
    bool is_cpu = false; ///< its kernels are native code

    bool operator==(const OpenclDescription&) const = default;
};

/// A device as its node finds it.
struct DeviceDescription {
    std::string key; ///< stable on its machine: "GPU-<uuid>", "cpu" or "opencl-<hash>"
    DeviceKind kind = DeviceKind::cuda;
    std::string name;
    std::uint64_t memory_bytes = 0;
    int architecture = 0; ///< 90 for sm_90; 0 for the other kinds
    int processors = 0;   ///< multiprocessors, cores or compute units
    bool double_precision = true;
    std::optional<OpenclDescription> opencl; ///< empty if it runs no OpenCL program

    /// Accelerators count as GPUs.
    bool is_gpu() const {
        return kind == DeviceKind::cuda || (kind == DeviceKind::opencl && opencl && !opencl->is_cpu);
    }
    bool runs(DeviceKind built_for) const {
        return built_for == DeviceKind::opencl ? opencl.has_value() : kind == built_for;
    }
    bool operator==(const DeviceDescription&) const = default;
};

} // namespace warproom
