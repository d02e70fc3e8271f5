#include "gpu/devices/cpu/cpu_facts.hpp"

#include "gpu/devices/cpu/cpu_device.hpp"
#include "gpu/devices/cpu/kernel_abi.hpp"

#include <cuda_runtime_api.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string_view>
#include <thread>

namespace warproom::gpu {
namespace {

std::string processor_model() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        const std::size_t start = line.find(": ");
        const std::size_t last = line.find_last_not_of(' ');
        if (line.starts_with("model name") && start != std::string::npos && last > start) {
            return line.substr(start + 2, last - start - 1);
        }
    }
    return {};
}

int usable_cores() {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0) {
        return CPU_COUNT(&cores);
    }
    return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

/// Half the machine's memory: the program's host copies need the rest.
std::uint64_t memory_for_device() {
    const std::uint64_t half =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
    return std::min(half - half % heap_page, heap_size);
}

} // namespace

DeviceDescription describe_cpu_device() {
    const std::string model = processor_model();
    return {.key = cpu_device_key,
            .kind = DeviceKind::cpu,
            .name = model.empty() ? "CPU device" : "CPU device: " + model,
            .memory_bytes = memory_for_device(),
            .architecture = 0,
            .processors = usable_cores()};
}

DeviceFacts cpu::facts_of(const DeviceDescription& description) {
    DeviceFacts facts{.name = description.name,
                      .memory_bytes = description.memory_bytes,
                      .driver_version = CUDART_VERSION,
                      .attributes = std::vector<int>(cudaDevAttrMax)};
    std::ranges::copy(std::string_view("warproom-cpu-dev"), facts.uuid.begin());

    // Whatever is not listed is a feature that the device lacks, and reads as 0.
    const std::initializer_list<std::pair<cudaDeviceAttr, long>> attributes = {
        {cudaDevAttrComputeCapabilityMajor, compute_capability / 10},
        {cudaDevAttrComputeCapabilityMinor, compute_capability % 10},
        {cudaDevAttrMultiProcessorCount, description.processors},
        {cudaDevAttrWarpSize, warp_size},
        {cudaDevAttrMaxThreadsPerBlock, most_block_threads},
        {cudaDevAttrMaxThreadsPerMultiProcessor, most_block_threads},
        {cudaDevAttrMaxBlocksPerMultiprocessor, most_blocks_per_core(description.processors)},
        {cudaDevAttrCooperativeLaunch, 1},
        {cudaDevAttrMaxBlockDimX, largest_block[0]},
        {cudaDevAttrMaxBlockDimY, largest_block[1]},
        {cudaDevAttrMaxBlockDimZ, largest_block[2]},
        {cudaDevAttrMaxGridDimX, largest_grid[0]},
        {cudaDevAttrMaxGridDimY, largest_grid[1]},
        {cudaDevAttrMaxGridDimZ, largest_grid[2]},
        {cudaDevAttrMaxSharedMemoryPerBlock, most_shared_bytes},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, core_shared_bytes},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, core_shared_bytes},
        {cudaDevAttrTotalConstantMemory, most_constant_bytes},
        {cudaDevAttrMaxRegistersPerBlock, 64 << 10},
        {cudaDevAttrMaxRegistersPerMultiprocessor, 64 << 10},
        {cudaDevAttrMaxPitch, 0x7fff'ffff},
        {cudaDevAttrTextureAlignment, 512},
        {cudaDevAttrTexturePitchAlignment, texture_pitch_alignment},
        {cudaDevAttrSurfaceAlignment, 512},
        {cudaDevAttrMaxTexture1DWidth, widest_texture},
        {cudaDevAttrMaxTexture2DWidth, widest_texture},
        {cudaDevAttrMaxTexture2DHeight, highest_texture},
        {cudaDevAttrMaxTexture3DWidth, longest_volume_side},
        {cudaDevAttrMaxTexture3DHeight, longest_volume_side},
        {cudaDevAttrMaxTexture3DDepth, longest_volume_side},
        {cudaDevAttrMaxTexture1DLayeredWidth, longest_layer_side},
        {cudaDevAttrMaxTexture1DLayeredLayers, most_layers},
        {cudaDevAttrMaxTexture2DLayeredWidth, longest_layer_side},
        {cudaDevAttrMaxTexture2DLayeredHeight, longest_layer_side},
        {cudaDevAttrMaxTexture2DLayeredLayers, most_layers},
        {cudaDevAttrMaxTextureCubemapWidth, longest_layer_side},
        {cudaDevAttrMaxTextureCubemapLayeredWidth, longest_layer_side},
        {cudaDevAttrMaxTextureCubemapLayeredLayers, most_layers},
        {cudaDevAttrMaxSurface1DWidth, widest_texture},
        {cudaDevAttrMaxSurface2DWidth, widest_texture},
        {cudaDevAttrMaxSurface2DHeight, highest_texture},
        {cudaDevAttrMaxSurface3DWidth, longest_volume_side},
        {cudaDevAttrMaxSurface3DHeight, longest_volume_side},
        {cudaDevAttrMaxSurface3DDepth, longest_volume_side},
        {cudaDevAttrMaxSurface1DLayeredWidth, longest_layer_side},
        {cudaDevAttrMaxSurface1DLayeredLayers, most_layers},
        {cudaDevAttrMaxSurface2DLayeredWidth, longest_layer_side},
        {cudaDevAttrMaxSurface2DLayeredHeight, longest_layer_side},
        {cudaDevAttrMaxSurface2DLayeredLayers, most_layers},
        {cudaDevAttrMaxSurfaceCubemapWidth, longest_layer_side},
        {cudaDevAttrMaxSurfaceCubemapLayeredWidth, longest_layer_side},
        {cudaDevAttrMaxSurfaceCubemapLayeredLayers, most_layers},
        {cudaDevAttrMaxTexture1DLinearWidth, longest_linear_texture},
        {cudaDevAttrMaxTexture2DLinearWidth, widest_texture},
        {cudaDevAttrMaxTexture2DLinearHeight, highest_texture},
        {cudaDevAttrMaxTexture2DLinearPitch, widest_texture * 16L},
        {cudaDevAttrMaxTexture2DGatherWidth, widest_texture},
        {cudaDevAttrMaxTexture2DGatherHeight, highest_texture},
        {cudaDevAttrClockRate, 1'000'000}, // in kHz: clock64 counts nanoseconds
        // Programs divide by these two. They are nominal: one channel of DDR4-3200.
        {cudaDevAttrMemoryClockRate, 1'600'000},
        {cudaDevAttrGlobalMemoryBusWidth, 64},
        {cudaDevAttrL2CacheSize, std::max(0L, sysconf(_SC_LEVEL2_CACHE_SIZE))},
        {cudaDevAttrGlobalL1CacheSupported, 1},
        {cudaDevAttrLocalL1CacheSupported, 1},
        {cudaDevAttrUnifiedAddressing, 1},
        {cudaDevAttrSingleToDoublePrecisionPerfRatio, 1},
        {cudaDevAttrMemSyncDomainCount, 1},
        {cudaDevAttrNumaId, -1},
        {cudaDevAttrHostNumaId, -1},
    };
    for (const auto& [attribute, value] : attributes) {
        facts.attributes[attribute] = static_cast<int>(value);
    }
    return facts;
}

} // namespace warproom::gpu
