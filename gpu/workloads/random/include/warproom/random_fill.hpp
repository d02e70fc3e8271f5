#pragma once

// <warproom/random.hpp>, with fill_on_host and, in CUDA, fill_on_device and make_streams.
// It is a header of its own because threads and vector instructions are slow to compile.

#include "random.hpp"
#include "random/fill_on_host.hpp"

#ifdef __CUDACC__
#include "random/fill_on_device.cuh"
#endif
