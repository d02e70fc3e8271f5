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

} // namespace warproom::gpu
