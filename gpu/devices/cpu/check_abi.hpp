#pragma once

// What a program that was compiled with --check adds to kernel_abi.hpp.

#include "gpu/devices/cpu/kernel_abi.hpp"

namespace warproom::gpu::cpu {

/// A place in device code that the checker hears of.
struct Site {
    enum class Kind : std::uint8_t {
        read,
        write,
        update,      ///< an atomic's read and write
        syncthreads, ///< which all threads must call at one place, unlike other barriers
        leave,       ///< a `return` that was written out
        call,        ///< any other that may wait or fault
    };
    enum class Strength : std::uint8_t {
        plain,
        marked_volatile,
        atomic, ///< or a volatile read that waits for a flag
    };
    enum Trait : std::uint16_t {
        in_toolkit = 1,   ///< within one of its functions, which the line calls
        aggregate = 2,    ///< a whole struct, of which some parts may rightly be unset
        bit_field = 4,    ///< the read that setting a bit field begins with
        gives_bits = 8,   ///< a write's `value` is what it writes
        gives_bytes = 16, ///< a write's `value` points to what it writes
        releases = 32,    ///< it acts as a fence
    };

    const char* file;
    const char* object;        ///< the variable that `base` is known to be; empty for a local one
    std::uint64_t object_size; ///< 0 if none is known
    std::uint32_t line;
    std::uint32_t vector_size; ///< of the float4 or the like that a GPU would move in one piece; or 0
    Kind kind;
    Strength strength;
    std::uint16_t traits;

    bool is(Trait trait) const { return (traits & trait) != 0; }
};

struct SharedVariableRecord {
    static constexpr std::uint32_t dynamic = UINT32_MAX;

    const char* name;
    std::uint32_t offset; ///< or `dynamic`
    std::uint32_t size;
};

/// Unused bytes after each __shared__ variable, so that an overrun does not land in the next.
inline constexpr std::uint32_t shared_gap = 1024;

struct CheckedKernelRecord {
    const char* name; ///< as in the source
    const Site* start;
    const SharedVariableRecord* shared;
    std::uint64_t shared_count;
};

/// Exported beside the ModuleRecord. Any change to this file's layouts or meanings needs a new name.
inline constexpr const char* checks_symbol = "warproom_checks_1";

struct ChecksRecord {
    const CheckedKernelRecord* kernels; ///< in the ModuleRecord's order
    const VariableRecord* variables;    ///< all, with constants and texts
    std::uint64_t variable_count;
};

} // namespace warproom::gpu::cpu
