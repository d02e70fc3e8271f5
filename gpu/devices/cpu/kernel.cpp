#include "gpu/devices/cpu/kernel.hpp"

#include "gpu/devices/cpu/cpu_facts.hpp"

#include <algorithm>

namespace warproom::gpu::cpu {
namespace {

/// Programs that name a number of blocks had a GPU in mind, and not two cores.
constexpr std::uint64_t sure_cooperative_blocks = 64;
/// Programs divide by it. It is few enough never to limit the occupancy.
constexpr std::uint32_t nominal_registers = 32;

std::uint32_t pieces(std::uint64_t whole, std::uint32_t piece) {
    return static_cast<std::uint32_t>((whole + piece - 1) / piece);
}

} // namespace

Kernel::Kernel(const KernelRecord& record, const CheckedKernelRecord* checks, std::uint32_t cores)
    : record_(&record), checks_(checks), cores_(cores),
      most_dynamic_shared_bytes_(most_shared_bytes - record.shared_bytes) {}

KernelFacts Kernel::facts() const {
    KernelFacts facts{.most_threads = record_->most_threads,
                      .most_dynamic_shared_bytes = most_dynamic_shared_bytes_,
                      .registers = nominal_registers,
                      .shared_bytes = record_->shared_bytes,
                      .ptx_version = compute_capability,
                      .binary_version = compute_capability,
                      .shared_carveout = shared_carveout_};
    for (const ParameterRecord& parameter : parameters()) {
        facts.parameters.push_back({parameter.offset, parameter.size});
    }
    return facts;
}

Status Kernel::set_attribute(std::uint32_t attribute, std::int32_t value) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize &&
        static_cast<std::uint32_t>(value) <= core_shared_bytes - record_->shared_bytes) {
        most_dynamic_shared_bytes_ = static_cast<std::uint32_t>(value);
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout &&
               value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared) {
        shared_carveout_ = value;
    } else {
        return cudaErrorInvalidValue;
    }
    return cudaSuccess;
}

std::uint32_t Kernel::occupancy(std::uint32_t threads, std::uint32_t dynamic_shared_bytes) const {
    constexpr std::uint32_t shared_piece = 256;
    if (threads == 0 || threads > record_->most_threads ||
        dynamic_shared_bytes > most_dynamic_shared_bytes_) {
        return 0;
    }
    const std::uint32_t shared_pieces = pieces(record_->shared_bytes + dynamic_shared_bytes, shared_piece);
    return std::min({most_blocks_per_core(cores_),
                     most_block_threads / warp_size / pieces(threads, warp_size),
                     core_shared_bytes / shared_piece / std::max(shared_pieces, 1U)});
}

Status Kernel::prepare(Launch& launch, const LaunchOptions& options, const LaunchShape& shape,
                       std::span<const std::byte> arguments) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (options.cluster[axis] > 1) {
            return cudaErrorInvalidClusterSize;
        }
        if (shape.grid[axis] == 0 || shape.grid[axis] > largest_grid[axis] ||
            shape.block[axis] > largest_block[axis]) {
            return cudaErrorInvalidValue;
        }
    }
    launch = {.kernel = record_, .shape = shape, .checks = checks_, .is_cooperative = options.is_cooperative};
    const std::uint64_t at_once =
        std::uint64_t{cores_} * occupancy(launch.block_threads(), shape.shared_bytes);
    const std::uint32_t argument_bytes =
        parameters().empty() ? 0 : parameters().back().offset + parameters().back().size;
    if (at_once == 0 || arguments.size() != argument_bytes) {
        return cudaErrorInvalidValue;
    }
    if (launch.blocks() <= std::max(at_once, options.is_cooperative ? sure_cooperative_blocks : 0)) {
        launch.blocks_per_core = pieces(launch.blocks(), cores_);
    } else if (options.is_cooperative) {
        return cudaErrorCooperativeLaunchTooLarge;
    }
    launch.arguments.resize(arguments.size() / sizeof(Launch::ArgumentChunk) + 1);
    std::ranges::copy(arguments, std::as_writable_bytes(std::span(launch.arguments)).begin());
    return cudaSuccess;
}

} // namespace warproom::gpu::cpu
