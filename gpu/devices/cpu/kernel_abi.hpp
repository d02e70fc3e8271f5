#pragma once

// What compiled kernels and the CPU device agree on. Programs outlive upgrades, so any change to a layout or
// a meaning here needs a new `abi_version`. So far each version has only added to the end of KernelContext.

#include <array>
#include <cstdint>

namespace warproom::gpu::cpu {

inline constexpr std::uint32_t abi_version = 2;

inline constexpr std::uint32_t warp_size = 32;
inline constexpr std::uint32_t most_block_threads = 1024;
inline constexpr std::uint32_t most_shared_bytes = 48 << 10;
inline constexpr std::uint32_t most_constant_bytes = 64 << 10;
inline constexpr std::uint32_t most_argument_bytes = 32764;

/// Runs the block's unstarted threads one after another, up to `KernelContext::start_limit`.
using KernelEntry = void (*)(const void* arguments);

struct ParameterRecord {
    std::uint32_t offset;
    std::uint32_t size;
};

struct KernelRecord {
    const char* name;
    KernelEntry entry;
    const ParameterRecord* parameters;
    std::uint32_t parameter_count;
    std::uint32_t most_threads;
    std::uint32_t shared_bytes;  ///< the sum of its __shared__ variables
    std::uint32_t shared_extent; ///< where the last of them ends
};

struct VariableRecord {
    const char* name;
    void* address;
    std::uint64_t size;
};

/// The one symbol that an image's shared object exports.
inline constexpr const char* module_symbol = "warproom_module";

struct ModuleRecord {
    std::uint32_t version;
    std::uint32_t kernel_count;
    std::uint32_t variable_count;
    const KernelRecord* kernels;
    const VariableRecord* variables;
};

enum class WarpOperation : std::uint32_t {
    synchronize,
    shuffle, ///< the value of the lane named in the operand's high half
    ballot,
    match, ///< the lanes with an equal operand
    add,
    least_signed,
    greatest_signed,
    least_unsigned,
    greatest_unsigned,
    all_bits,
    any_bits,
    odd_bits,
};

struct WarpResult {
    std::uint32_t value;
    std::uint32_t lanes; ///< those that took part
};

struct KernelContext;

/// What a kernel cannot do by itself. The first four let the block's other threads run.
struct KernelServices {
    /// Waits for `threads`, or for all that have not exited if that is 0. Returns how many voted.
    std::uint32_t (*barrier)(KernelContext&, std::uint32_t number, std::uint32_t threads, bool vote);
    WarpResult (*exchange)(KernelContext&, WarpOperation, std::uint32_t lanes, std::uint64_t operand);
    /// Waits for the rest of the warp to catch up, and returns the lanes that came to the same place.
    std::uint32_t (*converge)(KernelContext&, std::uint32_t place);
    void (*yield)(KernelContext&);
    int (*print)(KernelContext&, const char* format, const void* arguments);
    void* (*allocate)(KernelContext&, std::uint64_t size);
    void (*release)(KernelContext&, void* memory);
    std::uint64_t (*nanoseconds)();
    void (*fail_assertion)(KernelContext&, const char* text, const char* file, std::uint32_t line,
                           const char* function);
    void (*trap)(KernelContext&);
    void (*overflow_stack)(KernelContext&);
    void (*exit_thread)(KernelContext&);
};

struct Site;

/// Only a kernel that was compiled with --check calls these: see check_abi.hpp.
struct CheckServices {
    /// Returns the address to use instead. `base` is the pointer from which `address` was worked out.
    void* (*access)(KernelContext&, const Site&, void* address, const void* base, std::uint64_t size,
                    std::uint64_t value);
    void (*pass)(KernelContext&, const Site&);
};

/// Four floats or integers, as the texture gives them.
using Texel = std::array<std::uint32_t, 4>;

inline constexpr std::uint32_t cube_faces = 6;

struct TextureRequest {
    enum class Kind : std::uint32_t { element, point, face, gather };

    std::uint64_t texture = 0;
    Kind kind{};
    std::uint32_t axes = 0;
    std::array<float, 3> coordinates{};
    std::int32_t index = 0;    ///< of the element, layer or face
    std::uint32_t channel = 0; ///< to gather
};

struct SurfaceRequest {
    std::uint64_t surface;
    void* value;
    std::uint32_t size;
    std::array<std::int32_t, 3> place; ///< byte, row and slice
    std::uint32_t boundary;            ///< a cudaSurfaceBoundaryMode
    bool writes;
};

struct TextureServices {
    void (*fetch)(KernelContext&, const TextureRequest&, Texel&);
    void (*use_surface)(KernelContext&, const SurfaceRequest&);
};

/// Where cooperative groups count the blocks that have reached a grid's barrier.
struct alignas(64) GridWorkspace {
    std::array<std::uint32_t, 16> words;
};

struct Index {
    std::uint32_t x, y, z;
};

/// Each core owns a region of this size and alignment, which holds its threads' stacks and starts with its
/// KernelContext. Kernels find the context by masking a stack address, which is cheaper than a thread-local.
inline constexpr std::uint64_t core_region_size = std::uint64_t{64} << 30;

/// How often a thread may poll memory before it lets the others run.
inline constexpr std::uint32_t full_patience = 1024;

struct KernelContext {
    std::uint32_t rank;        ///< of the running thread, within its block
    std::uint32_t started;     ///< how many of the block's threads have begun
    std::uint32_t start_limit; ///< 0 while a thread that had waited is running
    std::uint32_t patience;
    std::uint32_t core;
    std::uint32_t cores;
    Index block_index;
    Index block_size;
    Index grid_size;
    std::uint32_t dynamic_shared_bytes;
    std::uint32_t total_shared_bytes;
    char* shared;
    char* dynamic_shared;
    const char* stack_limit;
    void* runner; ///< the device's own
    KernelServices services;
    Index thread_indices[most_block_threads]; ///< by rank
    CheckServices check_services;
    TextureServices texture_services;
    GridWorkspace* grid; ///< null unless the launch is cooperative
};

} // namespace warproom::gpu::cpu
