#pragma once

// The files of this folder hold all of the arithmetic, in the part of C that C++, CUDA and OpenCL C share.
// Every device thus computes its numbers from the same lines.

#ifdef __OPENCL_VERSION__
typedef uint wr_u32;
typedef ulong wr_u64;
#define WARPROOM_FUNCTION static inline __attribute__((unused))
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define WARPROOM_HAS_DOUBLES
#endif
#else
#include <math.h>
#include <stdint.h>
typedef uint32_t wr_u32;
typedef uint64_t wr_u64;
#ifdef __CUDACC__
#define WARPROOM_HOST_DEVICE __host__ __device__
#else
#define WARPROOM_HOST_DEVICE
#endif
#define WARPROOM_FUNCTION WARPROOM_HOST_DEVICE inline
#define WARPROOM_HAS_DOUBLES
#endif

#if defined(__CUDA_ARCH__) || defined(__OPENCL_VERSION__) || (defined(__clang__) && !defined(__NVCC__))
#define WARPROOM_UNROLL _Pragma("unroll")
#elif defined(__NVCC__) // which passes the pragma on to the host's compiler, but warns of it
#define WARPROOM_UNROLL                                                                                      \
    _Pragma("nv_diag_suppress 1675") _Pragma("GCC unroll 20") _Pragma("nv_diag_default 1675")
#elif defined(__GNUC__)
#define WARPROOM_UNROLL _Pragma("GCC unroll 20")
#else
#define WARPROOM_UNROLL
#endif

WARPROOM_FUNCTION wr_u64 wr_join(wr_u32 low, wr_u32 high) {
    return (wr_u64)high << 32 | low;
}

/// The highest power of two in `n`, or 0.
WARPROOM_FUNCTION wr_u64 wr_highest_bit(wr_u64 n) {
    for (int shift = 1; shift < 64; shift *= 2) {
        n |= n >> shift;
    }
    return n - (n >> 1);
}
