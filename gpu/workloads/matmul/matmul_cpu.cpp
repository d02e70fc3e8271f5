// Each core takes a block of c. It copies a narrow panel of b to where the first cache holds it, and runs
// down the block with a few rows of sums in registers.

#include "core/process/parallel.hpp"
#include "gpu/workloads/matmul/matmul.hpp"

#include <immintrin.h>

#include <algorithm>
#include <cmath>

namespace warproom::compute {
namespace {

constexpr std::size_t height = 6;
/// Two vectors of AVX. With `height`, they take 12 of its 16 registers.
template <class Real>
constexpr std::size_t width = 64 / sizeof(Real);
constexpr std::size_t depth = 256;
constexpr std::size_t block_rows = 40 * height;
constexpr std::size_t block_columns = 256;

template <class Real>
struct Work {
    alignas(64) Real panel[depth][width<Real>];
    alignas(64) Real sums[height][width<Real>];
    const Real* rows[height];
    std::size_t steps;
};

template <class Real>
[[gnu::target("avx2,fma")]] void add_products_with_vectors(Work<Real>& work) {
    using Vector [[gnu::vector_size(32), gnu::may_alias]] = Real;
    Vector sums[height * 2];
    std::copy_n(reinterpret_cast<const std::byte*>(work.sums), sizeof sums,
                reinterpret_cast<std::byte*>(sums));
    for (std::size_t step = 0; step < work.steps; ++step) {
#pragma GCC unroll 12
        for (std::size_t at = 0; at < height * 2; ++at) {
            const Real from_a = work.rows[at / 2][step];
            const Vector from_b = reinterpret_cast<const Vector*>(work.panel[step])[at % 2];
            if constexpr (std::is_same_v<Real, float>) {
                sums[at] = _mm256_fmadd_ps(_mm256_set1_ps(from_a), from_b, sums[at]);
            } else {
                sums[at] = _mm256_fmadd_pd(_mm256_set1_pd(from_a), from_b, sums[at]);
            }
        }
    }
#pragma GCC unroll 12
    for (std::size_t at = 0; at < height * 2; ++at) {
        reinterpret_cast<Vector*>(work.sums)[at] = sums[at];
    }
}

template <class Real>
void add_products(Work<Real>& work) {
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        add_products_with_vectors(work);
        return;
    }
    for (std::size_t step = 0; step < work.steps; ++step) {
        for (std::size_t at = 0; at < height * width<Real>; ++at) {
            Real& sum = work.sums[at / width<Real>][at % width<Real>];
            sum = std::fma(work.rows[at / width<Real>][step], work.panel[step][at % width<Real>], sum);
        }
    }
}

/// A whole width is the usual case, and is quicker as a constant.
template <class Real>
void copy_columns(const Real* from, std::size_t columns, Real* to) {
    columns == width<Real> ? std::copy_n(from, width<Real>, to) : std::copy_n(from, columns, to);
}

/// The pointers and `block` are from the block's corner.
template <class Real>
void multiply_block(const Real* a, const Real* b, Real* c, Shape block, std::size_t stride) {
    for (std::size_t row = 0; row < block.rows; ++row) {
        std::fill_n(c + row * stride, block.columns, Real{0});
    }
    Work<Real> work{};
    for (std::size_t start = 0; start < block.inner; start += depth) {
        work.steps = std::min(depth, block.inner - start);
        for (std::size_t left = 0; left < block.columns; left += width<Real>) {
            const std::size_t columns = std::min(width<Real>, block.columns - left);
            for (std::size_t step = 0; step < work.steps; ++step) {
                copy_columns(b + (start + step) * stride + left, columns, work.panel[step]);
            }
            for (std::size_t top = 0; top < block.rows; top += height) {
                // Past the last row, that row is worked out again and dropped.
                const std::size_t rows = std::min(height, block.rows - top);
                for (std::size_t row = 0; row < height; ++row) {
                    const std::size_t inside = top + std::min(row, rows - 1);
                    work.rows[row] = a + inside * block.inner + start;
                    copy_columns(c + inside * stride + left, columns, work.sums[row]);
                }
                add_products(work);
                for (std::size_t row = 0; row < rows; ++row) {
                    copy_columns(work.sums[row], columns, c + (top + row) * stride + left);
                }
            }
        }
    }
}

} // namespace

template <class Real>
void multiply_on_cpu(const Real* a, const Real* b, Real* c, Shape shape) {
    const std::size_t across = (shape.columns - 1) / block_columns + 1;
    on_all_cores(((shape.rows - 1) / block_rows + 1) * across, [&](std::size_t number) {
        const std::size_t top = number / across * block_rows;
        const std::size_t left = number % across * block_columns;
        const Shape block{static_cast<std::uint32_t>(std::min(block_rows, shape.rows - top)), shape.inner,
                          static_cast<std::uint32_t>(std::min(block_columns, shape.columns - left))};
        multiply_block(a + top * shape.inner, b + left, c + top * shape.columns + left, block, shape.columns);
    });
}

template void multiply_on_cpu(const float*, const float*, float*, Shape);
template void multiply_on_cpu(const double*, const double*, double*, Shape);

} // namespace warproom::compute
