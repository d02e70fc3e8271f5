// Wrong: the rows of `out` are taken to be as long as those of `in`, which holds only for a square.

constexpr int tile = 32;
constexpr int rows_of_threads = 8;

__global__ void transpose_tile(const float* in, float* out, int rows, int columns) {
    __shared__ float staged[tile][tile + 1];
    const int first_row = blockIdx.y * tile;
    const int first_column = blockIdx.x * tile;
    const int x = threadIdx.x;

    for (int step = 0; step < tile; step += rows_of_threads) {
        const int y = threadIdx.y + step;
        if (first_row + y < rows && first_column + x < columns) {
            staged[y][x] = in[(first_row + y) * columns + first_column + x];
        }
    }
    __syncthreads();
    for (int step = 0; step < tile; step += rows_of_threads) {
        const int y = threadIdx.y + step;
        if (first_column + y < columns && first_row + x < rows) {
            out[(first_column + y) * columns + first_row + x] = staged[x][y];
        }
    }
}

void transpose(const float* in, float* out, int rows, int columns) {
    const dim3 threads(tile, rows_of_threads);
    const dim3 blocks((columns + tile - 1) / tile, (rows + tile - 1) / tile);
    transpose_tile<<<blocks, threads>>>(in, out, rows, columns);
}
