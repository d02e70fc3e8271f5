#pragma once

// Floats are sorted as ints. This file and network.h are in the part of C that CUDA and OpenCL C share.

#if defined(__OPENCL_VERSION__)
#define SORT_FUNCTION static inline __attribute__((always_inline))
#elif defined(__CUDACC__)
#define SORT_FUNCTION __device__ __forceinline__
#else
#define SORT_FUNCTION inline
#endif

/// It fills up what lies past the end. Every comparison puts the larger key further up, so it never moves.
#define SORT_LARGEST_KEY 0x7fffffff
#define SORT_NEGATIVE_NANS 0x7fffffu

/// Java's order: -0.0 comes before 0.0, and every NaN last. The subtraction wraps the NaNs with a sign bit
/// round from the bottom to the top. No bit is lost.
SORT_FUNCTION int key_of_float(int bits) {
    return (int)((unsigned)(bits < 0 ? bits ^ 0x7fffffff : bits) - SORT_NEGATIVE_NANS);
}

SORT_FUNCTION int float_of_key(int key) {
    const int ordered = (int)((unsigned)key + SORT_NEGATIVE_NANS);
    return ordered < 0 ? ordered ^ 0x7fffffff : ordered;
}
