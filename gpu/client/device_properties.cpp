#include "gpu/client/device_properties.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>

namespace warproom::gpu {
namespace {

constexpr cudaDeviceAttr unforwarded_features[] = {cudaDevAttrConcurrentManagedAccess,
                                                   cudaDevAttrPageableMemoryAccess,
                                                   cudaDevAttrPageableMemoryAccessUsesHostPageTables,
                                                   cudaDevAttrDirectManagedMemAccessFromHost,
                                                   cudaDevAttrHostNativeAtomicSupported,
                                                   cudaDevAttrCanUseHostPointerForRegisteredMem,
                                                   cudaDevAttrHostRegisterReadOnlySupported,
                                                   cudaDevAttrStreamPrioritiesSupported,
                                                   cudaDevAttrMemoryPoolSupportedHandleTypes,
                                                   cudaDevAttrSparseCudaArraySupported,
                                                   cudaDevAttrDeferredMappingCudaArraySupported,
                                                   cudaDevAttrTimelineSemaphoreInteropSupported,
                                                   cudaDevAttrGPUDirectRDMASupported,
                                                   cudaDevAttrGPUDirectRDMAFlushWritesOptions,
                                                   cudaDevAttrGPUDirectRDMAWritesOrdering,
                                                   cudaDevAttrIpcEventSupport,
#if CUDART_VERSION >= 13000
                                                   cudaDevAttrHostMemoryPoolsSupported,
                                                   cudaDevAttrHostNumaMemoryPoolsSupported,
                                                   cudaDevAttrHostNumaMultinodeIpcSupported
#else
                                                   cudaDevAttrCooperativeMultiDeviceLaunch
#endif
};

/// The client provides these, on any device.
constexpr cudaDeviceAttr provided_features[] = {cudaDevAttrCanMapHostMemory, cudaDevAttrManagedMemory,
                                                cudaDevAttrHostRegisterSupported,
                                                cudaDevAttrMemoryPoolsSupported};

template <class Field>
void set(Field& field, const DeviceFacts& facts, cudaDeviceAttr attribute) {
    field = static_cast<Field>(facts.attributes.at(attribute));
}

template <std::size_t Size>
void set(int (&fields)[Size], const DeviceFacts& facts, const cudaDeviceAttr (&attributes)[Size]) {
    for (std::size_t index = 0; index < Size; ++index) {
        set(fields[index], facts, attributes[index]);
    }
}

void set_processor_properties(cudaDeviceProp& to, const DeviceFacts& facts) {
    set(to.sharedMemPerBlock, facts, cudaDevAttrMaxSharedMemoryPerBlock);
    set(to.regsPerBlock, facts, cudaDevAttrMaxRegistersPerBlock);
    set(to.warpSize, facts, cudaDevAttrWarpSize);
    set(to.memPitch, facts, cudaDevAttrMaxPitch);
    set(to.maxThreadsPerBlock, facts, cudaDevAttrMaxThreadsPerBlock);
    set(to.maxThreadsDim, facts, {cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ});
    set(to.maxGridSize, facts, {cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ});
    set(to.totalConstMem, facts, cudaDevAttrTotalConstantMemory);
    set(to.major, facts, cudaDevAttrComputeCapabilityMajor);
    set(to.minor, facts, cudaDevAttrComputeCapabilityMinor);
    set(to.multiProcessorCount, facts, cudaDevAttrMultiProcessorCount);
    set(to.integrated, facts, cudaDevAttrIntegrated);
    set(to.concurrentKernels, facts, cudaDevAttrConcurrentKernels);
    set(to.ECCEnabled, facts, cudaDevAttrEccEnabled);
    set(to.pciBusID, facts, cudaDevAttrPciBusId);
    set(to.pciDeviceID, facts, cudaDevAttrPciDeviceId);
    set(to.pciDomainID, facts, cudaDevAttrPciDomainId);
    set(to.tccDriver, facts, cudaDevAttrTccDriver);
    set(to.asyncEngineCount, facts, cudaDevAttrAsyncEngineCount);
    set(to.unifiedAddressing, facts, cudaDevAttrUnifiedAddressing);
    set(to.memoryBusWidth, facts, cudaDevAttrGlobalMemoryBusWidth);
    set(to.l2CacheSize, facts, cudaDevAttrL2CacheSize);
    set(to.persistingL2CacheMaxSize, facts, cudaDevAttrMaxPersistingL2CacheSize);
    set(to.maxThreadsPerMultiProcessor, facts, cudaDevAttrMaxThreadsPerMultiProcessor);
    set(to.globalL1CacheSupported, facts, cudaDevAttrGlobalL1CacheSupported);
    set(to.localL1CacheSupported, facts, cudaDevAttrLocalL1CacheSupported);
    set(to.sharedMemPerMultiprocessor, facts, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    set(to.regsPerMultiprocessor, facts, cudaDevAttrMaxRegistersPerMultiprocessor);
    set(to.isMultiGpuBoard, facts, cudaDevAttrIsMultiGpuBoard);
    set(to.multiGpuBoardGroupID, facts, cudaDevAttrMultiGpuBoardGroupID);
    set(to.computePreemptionSupported, facts, cudaDevAttrComputePreemptionSupported);
    set(to.sharedMemPerBlockOptin, facts, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    set(to.maxBlocksPerMultiProcessor, facts, cudaDevAttrMaxBlocksPerMultiprocessor);
    set(to.accessPolicyMaxWindowSize, facts, cudaDevAttrMaxAccessPolicyWindowSize);
    set(to.reservedSharedMemPerBlock, facts, cudaDevAttrReservedSharedMemoryPerBlock);
    set(to.canMapHostMemory, facts, cudaDevAttrCanMapHostMemory);
    set(to.managedMemory, facts, cudaDevAttrManagedMemory);
    set(to.hostRegisterSupported, facts, cudaDevAttrHostRegisterSupported);
    set(to.memoryPoolsSupported, facts, cudaDevAttrMemoryPoolsSupported);
    set(to.cooperativeLaunch, facts, cudaDevAttrCooperativeLaunch);
    set(to.clusterLaunch, facts, cudaDevAttrClusterLaunch);
#if CUDART_VERSION >= 13000
    set(to.deviceNumaConfig, facts, cudaDevAttrNumaConfig);
    set(to.deviceNumaId, facts, cudaDevAttrNumaId);
    set(to.mpsEnabled, facts, cudaDevAttrMpsEnabled);
    set(to.hostNumaId, facts, cudaDevAttrHostNumaId);
    set(to.gpuPciDeviceID, facts, cudaDevAttrGpuPciDeviceId);
    set(to.gpuPciSubsystemID, facts, cudaDevAttrGpuPciSubsystemId);
#else
    set(to.clockRate, facts, cudaDevAttrClockRate);
    set(to.memoryClockRate, facts, cudaDevAttrMemoryClockRate);
    set(to.deviceOverlap, facts, cudaDevAttrGpuOverlap);
    set(to.kernelExecTimeoutEnabled, facts, cudaDevAttrKernelExecTimeout);
    set(to.computeMode, facts, cudaDevAttrComputeMode);
    set(to.maxTexture1DLinear, facts, cudaDevAttrMaxTexture1DLinearWidth);
    set(to.singleToDoublePrecisionPerfRatio, facts, cudaDevAttrSingleToDoublePrecisionPerfRatio);
#endif
}

void set_texture_limits(cudaDeviceProp& to, const DeviceFacts& facts) {
    set(to.textureAlignment, facts, cudaDevAttrTextureAlignment);
    set(to.texturePitchAlignment, facts, cudaDevAttrTexturePitchAlignment);
    set(to.surfaceAlignment, facts, cudaDevAttrSurfaceAlignment);
    set(to.maxTexture1D, facts, cudaDevAttrMaxTexture1DWidth);
    set(to.maxTexture1DMipmap, facts, cudaDevAttrMaxTexture1DMipmappedWidth);
    set(to.maxTexture2D, facts, {cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight});
    set(to.maxTexture2DMipmap, facts,
        {cudaDevAttrMaxTexture2DMipmappedWidth, cudaDevAttrMaxTexture2DMipmappedHeight});
    set(to.maxTexture2DLinear, facts,
        {cudaDevAttrMaxTexture2DLinearWidth, cudaDevAttrMaxTexture2DLinearHeight,
         cudaDevAttrMaxTexture2DLinearPitch});
    set(to.maxTexture2DGather, facts,
        {cudaDevAttrMaxTexture2DGatherWidth, cudaDevAttrMaxTexture2DGatherHeight});
    set(to.maxTexture3D, facts,
        {cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth});
    set(to.maxTexture3DAlt, facts,
        {cudaDevAttrMaxTexture3DWidthAlt, cudaDevAttrMaxTexture3DHeightAlt, cudaDevAttrMaxTexture3DDepthAlt});
    set(to.maxTextureCubemap, facts, cudaDevAttrMaxTextureCubemapWidth);
    set(to.maxTexture1DLayered, facts,
        {cudaDevAttrMaxTexture1DLayeredWidth, cudaDevAttrMaxTexture1DLayeredLayers});
    set(to.maxTexture2DLayered, facts,
        {cudaDevAttrMaxTexture2DLayeredWidth, cudaDevAttrMaxTexture2DLayeredHeight,
         cudaDevAttrMaxTexture2DLayeredLayers});
    set(to.maxTextureCubemapLayered, facts,
        {cudaDevAttrMaxTextureCubemapLayeredWidth, cudaDevAttrMaxTextureCubemapLayeredLayers});
    set(to.maxSurface1D, facts, cudaDevAttrMaxSurface1DWidth);
    set(to.maxSurface2D, facts, {cudaDevAttrMaxSurface2DWidth, cudaDevAttrMaxSurface2DHeight});
    set(to.maxSurface3D, facts,
        {cudaDevAttrMaxSurface3DWidth, cudaDevAttrMaxSurface3DHeight, cudaDevAttrMaxSurface3DDepth});
    set(to.maxSurface1DLayered, facts,
        {cudaDevAttrMaxSurface1DLayeredWidth, cudaDevAttrMaxSurface1DLayeredLayers});
    set(to.maxSurface2DLayered, facts,
        {cudaDevAttrMaxSurface2DLayeredWidth, cudaDevAttrMaxSurface2DLayeredHeight,
         cudaDevAttrMaxSurface2DLayeredLayers});
    set(to.maxSurfaceCubemap, facts, cudaDevAttrMaxSurfaceCubemapWidth);
    set(to.maxSurfaceCubemapLayered, facts,
        {cudaDevAttrMaxSurfaceCubemapLayeredWidth, cudaDevAttrMaxSurfaceCubemapLayeredLayers});
}

} // namespace

void state_forwarded_features(DeviceFacts& facts) {
    facts.attributes.resize(cudaDevAttrMax);
    for (const cudaDeviceAttr feature : unforwarded_features) {
        facts.attributes[feature] = 0;
    }
    for (const cudaDeviceAttr feature : provided_features) {
        facts.attributes[feature] = 1;
    }
}

cudaDeviceProp properties_of(const DeviceFacts& facts) {
    cudaDeviceProp properties{};
    facts.name.copy(properties.name, sizeof properties.name - 1);
    std::ranges::copy(facts.uuid, properties.uuid.bytes);
    properties.totalGlobalMem = facts.memory_bytes;
    set_processor_properties(properties, facts);
    set_texture_limits(properties, facts);
    return properties;
}

} // namespace warproom::gpu
