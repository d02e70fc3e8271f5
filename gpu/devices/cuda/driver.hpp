#pragma once

#include "core/lab/device_kind.hpp"

#include <cuda.h>

#include <string>

namespace warproom::gpu {

// clang-format off
#define WARPROOM_DRIVER_FUNCTIONS(F) \
    F(cuInit) F(cuDriverGetVersion) F(cuGetErrorString) \
    F(cuDeviceGetCount) F(cuDeviceGet) F(cuDeviceGetName) F(cuDeviceGetUuid) F(cuDeviceTotalMem) \
    F(cuDeviceGetAttribute) F(cuDevicePrimaryCtxSetFlags) F(cuDevicePrimaryCtxRetain) \
    F(cuCtxSetCurrent) F(cuCtxSynchronize) F(cuCtxGetLimit) F(cuCtxSetLimit) \
    F(cuMemGetInfo) F(cuMemHostAlloc) F(cuMemAddressReserve) F(cuMemCreate) F(cuMemRelease) F(cuMemMap) \
    F(cuMemUnmap) F(cuMemSetAccess) F(cuMemHostGetDevicePointer) F(cuStreamWriteValue32) \
    F(cuMemcpyHtoDAsync) F(cuMemcpyDtoHAsync) F(cuMemcpyDtoDAsync) F(cuMemsetD8Async) F(cuMemsetD32Async) \
    F(cuStreamCreate) F(cuStreamDestroy) F(cuStreamQuery) F(cuStreamSynchronize) F(cuStreamWaitEvent) \
    F(cuEventCreate) F(cuEventDestroy) F(cuEventRecord) F(cuEventQuery) F(cuEventSynchronize) \
    F(cuEventElapsedTime) \
    F(cuModuleLoadData) F(cuModuleUnload) F(cuModuleGetFunction) F(cuModuleGetGlobal) \
    F(cuFuncGetAttribute) F(cuFuncSetAttribute) F(cuFuncGetParamInfo) F(cuLaunchKernel) \
    F(cuLaunchKernelEx) F(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    F(cuMemcpy3DAsync) F(cuMemsetD2D8Async) F(cuArray3DCreate) F(cuArrayDestroy) \
    F(cuTexObjectCreate) F(cuTexObjectDestroy) F(cuSurfObjectCreate) F(cuSurfObjectDestroy) \
    F(cuStreamBeginCapture) F(cuStreamEndCapture) F(cuGraphInstantiateWithFlags) F(cuGraphLaunch) \
    F(cuGraphDestroy) F(cuGraphExecDestroy)
// clang-format on

/// NVIDIA's driver, opened at run time so that Warproom starts on a machine without one.
struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WARPROOM_DRIVER_MEMBER(name) decltype(&::name) name = nullptr;
    WARPROOM_DRIVER_FUNCTIONS(WARPROOM_DRIVER_MEMBER) // NOLINT(readability-identifier-naming)
#undef WARPROOM_DRIVER_MEMBER

    /// Opens and starts it on first use. Throws Failure, saying what to install.
    static const Driver& get();

    /// Throws Failure with the driver's words for anything but success.
    void require(CUresult result, const char* action) const;
    /// 0 for an attribute that this driver does not know.
    int attribute(CUdevice device, int attribute) const;
    DeviceDescription describe(CUdevice device) const;
};

} // namespace warproom::gpu
