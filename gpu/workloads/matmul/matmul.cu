// A block works out one tile of c. It walks along the inner index, a few columns of a and rows of b at a
// time, which it keeps in shared memory. Each thread keeps its own part of the tile in registers, as squares
// of 4 x 4, so that one value read from shared memory serves many multiplications.

#include "gpu/workloads/matmul/matmul.hpp"

#include <cstddef>

namespace warproom::compute {
namespace {

constexpr int threads = 256;
/// The threads stand 16 x 16, so one square of each covers this many rows and columns.
constexpr int side = 64;

/// Four neighbours, which move in one instruction.
template <class Real>
struct alignas(16) Quad {
    Real at[4];
};

/// `IsWhole` says that the tiles fit the matrices exactly, which spares every check of an edge.
template <bool IsWhole, class Real>
__device__ Quad<Real> load_quad(const Real* place, bool is_row_inside, int columns_left, Real padding) {
    if constexpr (IsWhole) {
        return *reinterpret_cast<const Quad<Real>*>(place);
    } else {
        Quad<Real> quad;
#pragma unroll
        for (int at = 0; at < 4; ++at) {
            quad.at[at] = is_row_inside && at < columns_left ? place[at] : padding;
        }
        return quad;
    }
}

template <bool IsWhole, class Real>
__device__ void store_quad(Real* place, bool is_row_inside, int columns_left, const Quad<Real>& quad) {
    if constexpr (IsWhole) {
        *reinterpret_cast<Quad<Real>*>(place) = quad;
    } else {
#pragma unroll
        for (int at = 0; at < 4; ++at) {
            if (is_row_inside && at < columns_left) {
                place[at] = quad.at[at];
            }
        }
    }
}

/// Each thread has `Down` x `Across` squares. Shared memory holds `Depth` steps of the inner index.
template <class Real, int Down, int Across, int Depth, bool IsWhole>
struct Tile {
    static constexpr int rows = Down * side;
    static constexpr int columns = Across * side;
    static constexpr int a_loads = rows * Depth / 4 / threads;
    static constexpr int b_loads = columns * Depth / 4 / threads;

    /// The part of a is transposed, so that a thread reads four rows at once. One spare quad in each of its
    /// rows keeps the threads that fill it in different banks.
    struct Page {
        Quad<Real> a[Depth][rows / 4 + 1];
        Quad<Real> b[Depth][columns / 4];
    };
    /// One thread's share of the next page, on its way from global memory.
    struct Delivery {
        Quad<Real> a[a_loads];
        Quad<Real> b[b_loads];
    };
    /// What one thread needs for one step.
    struct Factors {
        Quad<Real> a[Down];
        Quad<Real> b[Across];
    };

    /// From the tile's corner and the current step. Only the strides are those of the whole matrices.
    const Real* a;
    const Real* b;
    int rows_left, inner_left, columns_left;
    std::size_t a_stride, b_stride;

    /// Past an edge it gives -0 times +0, which is the one product that changes no sum.
    __device__ Delivery fetch() {
        Delivery next;
#pragma unroll
        for (int load = 0; load < a_loads; ++load) {
            const int number = load * threads + threadIdx.x;
            const int row = number / (Depth / 4);
            const int step = number % (Depth / 4) * 4;
            next.a[load] =
                load_quad<IsWhole>(a + row * a_stride + step, row < rows_left, inner_left - step, -Real{0});
        }
#pragma unroll
        for (int load = 0; load < b_loads; ++load) {
            const int number = load * threads + threadIdx.x;
            const int step = number / (columns / 4);
            const int column = number % (columns / 4) * 4;
            next.b[load] = load_quad<IsWhole>(b + step * b_stride + column, step < inner_left,
                                              columns_left - column, Real{0});
        }
        a += Depth;
        b += Depth * b_stride;
        inner_left -= Depth;
        return next;
    }

    __device__ static void fill(Page& page, const Delivery& next) {
#pragma unroll
        for (int load = 0; load < a_loads; ++load) {
            const unsigned number = load * threads + threadIdx.x;
            const unsigned row = number / (Depth / 4);
#pragma unroll
            for (int at = 0; at < 4; ++at) {
                page.a[number % (Depth / 4) * 4 + at][row / 4].at[row % 4] = next.a[load].at[at];
            }
        }
#pragma unroll
        for (int load = 0; load < b_loads; ++load) {
            const unsigned number = load * threads + threadIdx.x;
            page.b[number / (columns / 4)][number % (columns / 4)] = next.b[load];
        }
        __syncthreads();
    }

    __device__ static Factors read(const Page& page, int step, int y, int x) {
        Factors factors;
#pragma unroll
        for (int down = 0; down < Down; ++down) {
            factors.a[down] = page.a[step][down * 16 + y];
        }
#pragma unroll
        for (int across = 0; across < Across; ++across) {
            factors.b[across] = page.b[step][across * 16 + x];
        }
        return factors;
    }

    __device__ static void add_products(Quad<Real> (&sums)[Down * 4][Across], const Factors& factors) {
#pragma unroll
        for (int row = 0; row < Down * 4; ++row) {
#pragma unroll
            for (int column = 0; column < Across * 4; ++column) {
                Real& sum = sums[row][column / 4].at[column % 4];
                sum = fma(factors.a[row / 4].at[row % 4], factors.b[column / 4].at[column % 4], sum);
            }
        }
    }
};

template <class Real, int Down, int Across, int Depth, bool IsWhole>
__global__ void __launch_bounds__(threads)
    multiply(const Real* __restrict__ a, const Real* __restrict__ b, Real* __restrict__ c, Shape shape) {
    using Own = Tile<Real, Down, Across, Depth, IsWhole>;
    // The next page is filled while this one is read, so one barrier a page is enough.
    __shared__ typename Own::Page pages[2];

    const unsigned tiles_across = (shape.columns + Own::columns - 1) / Own::columns;
    const std::size_t top = blockIdx.x / tiles_across * Own::rows;
    const std::size_t left = blockIdx.x % tiles_across * Own::columns;
    Own tile{a + top * shape.inner,
             b + left,
             static_cast<int>(shape.rows - top),
             static_cast<int>(shape.inner),
             static_cast<int>(shape.columns - left),
             shape.inner,
             shape.columns};
    // A warp stands 4 x 8, in a zigzag: neighbouring lanes then read the same quad, which is served once.
    const int warp = threadIdx.x / 32;
    const int lane = threadIdx.x % 32;
    const int y = warp / 2 * 4 + lane / 16 * 2 + lane % 2;
    const int x = warp % 2 * 8 + lane / 2 % 8;

    Quad<Real> sums[Down * 4][Across] = {};
    typename Own::Delivery next = tile.fetch();
    // Each delivery is asked for a whole page before it is needed, so that global memory is never waited for.
    const auto turn_to = [&](typename Own::Page& page) {
        Own::fill(page, next);
        if (tile.inner_left > 0) {
            next = tile.fetch();
        }
    };
    turn_to(pages[0]);
    typename Own::Factors factors = Own::read(pages[0], 0, y, x);
    int page = 0;
    for (int pages_left = (shape.inner - 1) / Depth + 1; pages_left > 0; --pages_left) {
#pragma unroll
        for (int step = 1; step <= Depth; ++step) {
            if (step == Depth) {
                page ^= 1;
                turn_to(pages[page]);
            }
            // Read a step ahead, so that the wait is hidden behind the arithmetic.
            const typename Own::Factors following = Own::read(pages[page], step % Depth, y, x);
            Own::add_products(sums, factors);
            factors = following;
        }
    }

#pragma unroll
    for (int own_row = 0; own_row < Down * 4; ++own_row) {
#pragma unroll
        for (int across = 0; across < Across; ++across) {
            const int row = own_row / 4 * side + y * 4 + own_row % 4;
            const int column = across * side + x * 4;
            store_quad<IsWhole>(c + (top + row) * shape.columns + left + column, row < tile.rows_left,
                                tile.columns_left - column, sums[own_row][across]);
        }
    }
}

template <int Down, int Across>
unsigned count_tiles(Shape shape) {
    return ((shape.rows - 1) / (Down * side) + 1) * ((shape.columns - 1) / (Across * side) + 1);
}

template <int Down, int Across, int Depth, class Real>
void launch(const Real* a, const Real* b, Real* c, Shape shape) {
    const unsigned blocks = count_tiles<Down, Across>(shape);
    if (shape.rows % (Down * side) == 0 && shape.columns % (Across * side) == 0 && shape.inner % Depth == 0) {
        multiply<Real, Down, Across, Depth, true><<<blocks, threads>>>(a, b, c, shape);
    } else {
        multiply<Real, Down, Across, Depth, false><<<blocks, threads>>>(a, b, c, shape);
    }
}

} // namespace

template <class Real>
void multiply_with_cuda(const Real* a, const Real* b, Real* c, Shape shape, int multiprocessors) {
    // Either way a thread's sums fill 128 registers.
    constexpr int down = sizeof(Real) == sizeof(float) ? 4 : 2;
    // Large tiles reuse more, but too few of them leave the device idle, and a thin matrix leaves them empty.
    if (count_tiles<down, 2>(shape) * 4 >= multiprocessors * 3U && shape.rows > side &&
        shape.columns > side) {
        launch<down, 2, 8>(a, b, c, shape);
    } else {
        launch<1, 1, 16>(a, b, c, shape);
    }
}

template void multiply_with_cuda(const float*, const float*, float*, Shape, int);
template void multiply_with_cuda(const double*, const double*, double*, Shape, int);

} // namespace warproom::compute
