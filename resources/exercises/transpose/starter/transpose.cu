constexpr int tile = 32;
constexpr int rows_of_threads = 8;

// `in` is rows by columns, and `out` is columns by rows. Each is stored row after row.
__global__ void transpose_tile(const float* in, float* out, int rows, int columns) {
    // TODO: move this block's tile, which begins at row blockIdx.y * tile and column blockIdx.x * tile of
    // `in`.
}

void transpose(const float* in, float* out, int rows, int columns) {
    const dim3 threads(tile, rows_of_threads);
    const dim3 blocks((columns + tile - 1) / tile, (rows + tile - 1) / tile);
    transpose_tile<<<blocks, threads>>>(in, out, rows, columns);
}
