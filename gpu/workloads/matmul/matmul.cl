// Built with -DREAL=float or double, and with -DSQUARES for a GPU or -DHEIGHT and -DWIDTH for a CPU.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PASTE(left, right) left##right
#define JOIN(left, right) PASTE(left, right)

#ifdef SQUARES

// As in matmul.cu: a group of 16 x 16 works out a tile through local memory, and each work-item keeps
// SQUARES x SQUARES squares of 4 x 4 in registers.

#define SIDE (SQUARES * 64)
#define DEPTH 8
#define LOADS (SIDE * DEPTH / 256)
typedef JOIN(REAL, 4) Quad;

__kernel __attribute__((reqd_work_group_size(256, 1, 1))) void multiply(const __global REAL* a,
                                                                        const __global REAL* b,
                                                                        __global REAL* c, uint rows,
                                                                        uint inner, uint columns) {
    __local Quad a_page[DEPTH][SIDE / 4 + 1]; // transposed
    __local Quad b_page[DEPTH][SIDE / 4];
    const uint tiles_across = (columns + SIDE - 1) / SIDE;
    const uint top = get_group_id(0) / tiles_across * SIDE;
    const uint left = get_group_id(0) % tiles_across * SIDE;
    const uint item = get_local_id(0);
    const uint y = item / 16;
    const uint x = item % 16;

    Quad sums[SQUARES * 4][SQUARES] = {{(Quad)0}};
    for (uint start = 0; start < inner; start += DEPTH) {
        // Past an edge, -0 times +0 changes no sum.
#pragma unroll
        for (uint load = 0; load < LOADS; ++load) {
            const uint number = load * 256 + item;
            const uint row = top + number / DEPTH;
            const uint a_step = start + number % DEPTH;
            ((__local REAL*)a_page[number % DEPTH])[number / DEPTH] =
                row < rows && a_step < inner ? a[row * inner + a_step] : -(REAL)0;
            const uint column = left + number % SIDE;
            const uint b_step = start + number / SIDE;
            ((__local REAL*)b_page[number / SIDE])[number % SIDE] =
                column < columns && b_step < inner ? b[b_step * columns + column] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int step = 0; step < DEPTH; ++step) {
#pragma unroll
            for (int square = 0; square < SQUARES * SQUARES; ++square) {
                const int down = square / SQUARES;
                const int across = square % SQUARES;
                const Quad from_a = a_page[step][down * 16 + y];
                const Quad from_b = b_page[step][across * 16 + x];
                sums[down * 4][across] = fma(from_a.xxxx, from_b, sums[down * 4][across]);
                sums[down * 4 + 1][across] = fma(from_a.yyyy, from_b, sums[down * 4 + 1][across]);
                sums[down * 4 + 2][across] = fma(from_a.zzzz, from_b, sums[down * 4 + 2][across]);
                sums[down * 4 + 3][across] = fma(from_a.wwww, from_b, sums[down * 4 + 3][across]);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

#pragma unroll
    for (int own = 0; own < SQUARES * 4 * SQUARES; ++own) {
        const int own_row = own / SQUARES;
        const uint row = top + own_row / 4 * 64 + y * 4 + own_row % 4;
        const uint column = left + own % SQUARES * 64 + x * 4;
        const Quad sum = sums[own_row][own % SQUARES];
        const REAL values[4] = {sum.x, sum.y, sum.z, sum.w};
#pragma unroll
        for (uint at = 0; at < 4; ++at) {
            if (row < rows && column + at < columns) {
                c[row * columns + column + at] = values[at];
            }
        }
    }
}

#else

// A CPU has caches in place of local memory, and pays dearly for a barrier. So each work-item works alone, on
// HEIGHT rows of one vector of WIDTH columns.

typedef JOIN(REAL, WIDTH) Vector;

__kernel void multiply(const __global REAL* a, const __global REAL* b, __global REAL* c, uint rows,
                       uint inner, uint columns) {
    // Neighbouring work-items share their columns of b, which so stay in the cache.
    const uint strips = (rows + HEIGHT - 1) / HEIGHT;
    const uint top = get_global_id(0) % strips * HEIGHT;
    const size_t left = get_global_id(0) / strips * WIDTH;
    const uint height = min(rows - top, (uint)HEIGHT);
    a += top * inner;
    c += top * columns;

    if (left + WIDTH > columns) {
        for (uint row = 0; row < height; ++row) {
            for (size_t column = left; column < columns; ++column) {
                REAL sum = 0;
                for (uint step = 0; step < inner; ++step) {
                    sum = fma(a[row * inner + step], b[step * columns + column], sum);
                }
                c[row * columns + column] = sum;
            }
        }
        return;
    }
    Vector sums[HEIGHT] = {(Vector)0};
    for (uint step = 0; step < inner; ++step) {
        const Vector from_b = JOIN(vload, WIDTH)(0, b + step * columns + left);
#pragma unroll
        for (uint row = 0; row < HEIGHT; ++row) {
            sums[row] = fma((Vector)a[min(row, height - 1) * inner + step], from_b, sums[row]);
        }
    }
#pragma unroll
    for (uint row = 0; row < HEIGHT; ++row) {
        if (row < height) {
            JOIN(vstore, WIDTH)(sums[row], 0, c + row * columns + left);
        }
    }
}

#endif
