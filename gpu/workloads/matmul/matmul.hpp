#pragma once

// c = a b, for matrices of floats or doubles stored row by row.
//
// Every form adds up each element in the order of the inner index, with fused multiply-adds, from zero. So
// they all give the same bits.

#include <cstdint>

namespace warproom::compute {

/// a is rows x inner, b is inner x columns, and c is rows x columns.
struct Shape {
    std::uint32_t rows = 0;
    std::uint32_t inner = 0;
    std::uint32_t columns = 0;
};

/// Launches the kernel on the default stream, and does not wait. No side may be 0, and the device's memory
/// must be aligned as cudaMalloc gives it.
template <class Real>
void multiply_with_cuda(const Real* a, const Real* b, Real* c, Shape shape, int multiprocessors);

/// On all of this machine's cores. No side may be 0.
template <class Real>
void multiply_on_cpu(const Real* a, const Real* b, Real* c, Shape shape);

/// The text of matmul.cl.
extern const char* const matmul_opencl_source;

} // namespace warproom::compute
