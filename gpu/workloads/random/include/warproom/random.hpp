#pragma once

// Random numbers that are the same on every device. For C++17 and later, and for CUDA.
//
//     __global__ void roll(int* dice) {
//         auto stream = warproom::random::thread_stream(2024);
//         dice[blockIdx.x * blockDim.x + threadIdx.x] = between(stream, 1, 6);
//     }
//
// <warproom/random_fill.hpp> adds the filling of whole arrays.

#include "random/distributions.hpp"
#include "random/generators.hpp"
#include "random/saving.hpp"
