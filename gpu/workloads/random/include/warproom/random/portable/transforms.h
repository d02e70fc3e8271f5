#pragma once

// From uniform words to other distributions. The uniform ones round nothing, and so agree to the bit on every
// device. The others use each device's own logarithm and sine.

#include "dialect.h"

#ifdef __OPENCL_VERSION__
#define WARPROOM_FOR_FLOAT(function) function
#else
#define WARPROOM_FOR_FLOAT(function) function##f
#endif

// A GPU has one instruction each for a logarithm, a root and a sine from -pi to pi, good to about 2^-21.
#if defined(__CUDA_ARCH__) && !defined(WARPROOM_CPU_DEVICE)
#define WARPROOM_HAS_APPROXIMATIONS
#endif

/// In [0, 1), from the highest 24 bits.
WARPROOM_FUNCTION float wr_uniform_float(wr_u32 word) {
    return (float)(word >> 8) * 0x1p-24F;
}

/// Takes the highest 16 bits of an output that is one of `range` values, counted from 0. False for the few
/// outputs that would make some results likelier than others.
WARPROOM_FUNCTION bool wr_try_16_bits(wr_u32 output, wr_u32 range, wr_u32* bits) {
    *bits = output / (range >> 16);
    return *bits < 65536;
}

/// A number below `bound`, after Lemire, "Fast random integer generation in an interval" (2019). False for
/// the few words that would make some results likelier than others.
WARPROOM_FUNCTION bool wr_try_below(wr_u32 word, wr_u32 bound, wr_u32* result) {
    const wr_u64 product = (wr_u64)word * bound;
    *result = (wr_u32)(product >> 32);
    return (wr_u32)product >= bound || (wr_u32)product >= (0U - bound) % bound;
}

/// With rate 1. The lowest bit is set, so that the logarithm is finite.
WARPROOM_FUNCTION float wr_exponential_float(wr_u32 word) {
    const float u = (float)(word | 1) * 0x1p-32F;
#ifdef WARPROOM_HAS_APPROXIMATIONS
    // Near 1 the instruction's error would swamp the result, and four terms of the series do better.
    const float v = 1 - u;
    float logarithm;
    asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(logarithm) : "f"(u));
    return v < 0x1p-5F ? v * (1 + v * (0.5F + v * (1 / 3.0F + v * 0.25F))) : -0.69314718F * logarithm;
#else
    return 0.0F - WARPROOM_FOR_FLOAT(log)(u);
#endif
}

/// Two independent standard normals, by the method of Box and Muller.
WARPROOM_FUNCTION void wr_normal_floats(wr_u32 word0, wr_u32 word1, float* first, float* second) {
    const float radius_squared = 2 * wr_exponential_float(word0);
    const float angle = (float)(int)word1 * (3.14159265F * 0x1p-31F);
#ifdef WARPROOM_HAS_APPROXIMATIONS
    float radius;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(radius) : "f"(radius_squared));
    *first = radius * __cosf(angle);
    *second = radius * __sinf(angle);
#else
    const float radius = WARPROOM_FOR_FLOAT(sqrt)(radius_squared);
    *first = radius * WARPROOM_FOR_FLOAT(cos)(angle);
    *second = radius * WARPROOM_FOR_FLOAT(sin)(angle);
#endif
}

#ifdef WARPROOM_HAS_DOUBLES

/// Up to this mean a Poisson count fits in 32 bits, and rounding leaves its distribution true.
#define WARPROOM_POISSON_LARGEST_MEAN 1e9

/// In [0, 1), from the highest 53 bits.
WARPROOM_FUNCTION double wr_uniform_double(wr_u32 high, wr_u32 low) {
    return (double)(wr_join(low, high) >> 11) * 0x1p-53;
}

WARPROOM_FUNCTION double wr_exponential_double(double uniform) {
    return 0.0 - log(1 - uniform);
}

WARPROOM_FUNCTION void wr_normal_doubles(double uniform0, double uniform1, double* first, double* second) {
    const double radius = sqrt(2 * wr_exponential_double(uniform0));
    const double angle = uniform1 * 6.283185307179586;
    *first = radius * cos(angle);
    *second = radius * sin(angle);
}

/// A Poisson count from two uniforms, or false if they are rejected. Small means walk up the distribution
/// function. Others follow Hormann, "The transformed rejection method for generating Poisson random
/// variables" (1993), whose names a, b and us these are.
WARPROOM_FUNCTION bool wr_try_poisson(double u, double v, double mean, wr_u32* count) {
    if (mean < 10) {
        double chance = exp(-mean);
        for (*count = 0; u >= chance && chance > 0; chance *= mean / ++*count) {
            u -= chance;
        }
        return chance > 0;
    }
    const double b = 0.931 + 2.53 * sqrt(mean);
    const double a = -0.059 + 0.02483 * b;
    const double us = 0.5 - fabs(u - 0.5);
    const double k = floor((2 * a / us + b) * (u - 0.5) + mean + 0.43);
    if (k < 0 || k > 4294967295.0 || (us < 0.013 && v > us)) {
        return false;
    }
    *count = (wr_u32)k;
    if (us >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) {
        return true;
    }
    const double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (us * us) + b);
    return log(v * hat) <= k * log(mean) - mean - lgamma(k + 1);
}

#endif
