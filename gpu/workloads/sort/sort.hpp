#pragma once

// Bitonic sort, ascending, of 1 to 2^31 - 1 ints or of the bits of as many floats.

#include <cstdint>

namespace warproom::compute {

/// Launches the kernels on the default stream, and does not wait.
void sort_with_cuda(int* device_keys, std::uint32_t count, bool are_floats);

/// On all of this machine's cores. It needs as much memory again.
void sort_on_cpu(int* keys, std::uint32_t count, bool are_floats);

/// The texts of sort.cl and sort_for_cpus.cl, with what they include.
extern const char* const sort_opencl_source;
extern const char* const sort_opencl_source_for_cpus;

} // namespace warproom::compute
