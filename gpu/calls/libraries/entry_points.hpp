#pragma once

// What Warproom's libcudart does for its libcublas, libcurand and libcufft. No program calls these.

#include "core/protocol/wire.hpp"

#include <driver_types.h>

extern "C" {

/// As cudaGetDevice and cudaSetDevice, but they check nothing and are not counted as calls.
int __cudaWarproomDevice();
void __cudaWarproomChoose(int device);

/// Batched, and in every way like a kernel's launch.
cudaError_t __cudaWarproomWork(const char* function, cudaStream_t stream, warproom::ByteView arguments);
/// Batched; gives the device no work.
cudaError_t __cudaWarproomSet(const char* function, warproom::ByteView arguments);
cudaError_t __cudaWarproomAsk(const char* function, warproom::ByteView arguments, warproom::Bytes* answer);

} // extern "C"
