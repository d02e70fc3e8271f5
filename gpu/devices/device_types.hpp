#pragma once

#include <driver_types.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace warproom::gpu {

using Status = cudaError_t;
using Address = std::uint64_t;

/// The client chooses handles and addresses, so making one needs no answer. Stream 0 is the legacy default.
enum class StreamId : std::uint32_t {};
enum class EventId : std::uint32_t {};
enum class ModuleId : std::uint32_t {};
enum class KernelId : std::uint32_t {};
enum class ArrayId : std::uint32_t {};
enum class GraphId : std::uint32_t {};

/// Device memory lives in a range that no ordinary process uses, so a device pointer is never a host pointer.
#ifndef WARPROOM_SANITIZE_THREADS
inline constexpr Address heap_start = 0x2000'0000'0000;
inline constexpr std::uint64_t heap_size = std::uint64_t{1} << 40;
#else // ThreadSanitizer leaves a program the lowest 512 GiB, and little else
inline constexpr Address heap_start = 0x20'0000'0000;
inline constexpr std::uint64_t heap_size = std::uint64_t{1} << 38;
#endif
inline constexpr std::uint64_t heap_page = std::uint64_t{2} << 20;

struct DeviceFacts {
    std::string name;
    std::array<std::uint8_t, 16> uuid{};
    std::uint64_t memory_bytes = 0;
    int driver_version = 0;      ///< as cudaDriverGetVersion gives it
    std::vector<int> attributes; ///< indexed by cudaDeviceAttr
};

struct MemoryInfo {
    std::uint64_t free = 0;
    std::uint64_t total = 0;
};

struct Parameter {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
};

/// Enough for the client to pack a kernel's arguments and to refuse a bad launch by itself.
struct KernelFacts {
    std::vector<Parameter> parameters;
    std::uint32_t most_threads = 0;
    std::uint32_t most_dynamic_shared_bytes = 0;
    std::uint32_t registers = 0;   ///< per thread
    std::uint64_t stack_bytes = 0; ///< device memory that launching it adds to the context
    // The rest is for cudaFuncGetAttributes alone.
    std::uint32_t shared_bytes = 0; ///< static
    std::uint32_t constant_bytes = 0;
    std::uint32_t local_bytes = 0;    ///< per thread
    std::uint32_t ptx_version = 0;    ///< 75 for compute_75
    std::uint32_t binary_version = 0; ///< 75 for sm_75
    std::int32_t shared_carveout = -1;
    std::array<std::uint32_t, 3> required_cluster{};
};

struct Variable {
    Address address = 0;
    std::uint64_t size = 0;
};

struct LaunchShape {
    std::array<std::uint32_t, 3> grid{};
    std::array<std::uint32_t, 3> block{};
    std::uint32_t shared_bytes = 0;
};

struct LaunchOptions {
    bool is_cooperative = false;
    std::array<std::uint32_t, 3> cluster{}; ///< in blocks; zeros for none
};

/// The size of a pitched, 2D or 3D copy.
struct Box {
    std::uint64_t row_bytes = 0;
    std::uint64_t rows = 1;
    std::uint64_t slices = 1;
};

/// Where a box lies: in an array, or if `array` is 0, in linear memory.
struct BoxPlace {
    Address address = 0; ///< of its first byte
    std::uint64_t pitch = 0;
    std::uint64_t slice_rows = 0; ///< from one slice to the next
    ArrayId array{};
    std::array<std::uint64_t, 3> corner{}; ///< in the array: byte, row and slice

    Address start_of(std::uint64_t slice, std::uint64_t row) const {
        return address + (slice * slice_rows + row) * pitch;
    }
};

struct ElementFormat {
    enum class Kind : std::uint8_t { signed_integer, unsigned_integer, floating };

    Kind kind{};
    std::uint8_t channel_bytes = 0; ///< 1, 2 or 4
    std::uint8_t channels = 0;      ///< 1, 2 or 4

    std::uint64_t bytes() const { return std::uint64_t{channel_bytes} * channels; }
};

/// As for cudaMalloc3DArray: in elements, with 0 for a dimension that the array lacks.
struct ArrayShape {
    ElementFormat format;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint32_t depth = 0;
    std::uint32_t flags = 0; ///< cudaArrayLayered and so on
};

/// What a texture reads: an array, or if `array` is 0, linear memory.
struct TextureSource {
    ArrayId array{};
    Address address = 0;
    ElementFormat format;
    std::uint64_t width = 0;  ///< in elements
    std::uint64_t height = 0; ///< 0 for cudaResourceTypeLinear
    std::uint64_t pitch = 0;
};

struct Sampling {
    std::array<std::uint8_t, 3> address_modes{}; ///< each a cudaTextureAddressMode
    bool interpolates = false;                   ///< cudaFilterModeLinear
    bool normalizes_values = false;              ///< cudaReadModeNormalizedFloat
    bool normalizes_coordinates = false;
    bool is_srgb = false;
    std::array<float, 4> border{};
};

} // namespace warproom::gpu
