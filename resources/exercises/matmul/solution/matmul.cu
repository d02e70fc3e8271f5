// c = a * b, where a is m by k, b is k by n and c is m by n. Each is stored row after row.

constexpr int tile = 16;

__global__ void naive(const float* a, const float* b, float* c, int m, int k, int n) {
    const int row = blockIdx.y * tile + threadIdx.y;
    const int column = blockIdx.x * tile + threadIdx.x;
    if (row < m && column < n) {
        float sum = 0;
        for (int i = 0; i < k; ++i) {
            sum += a[row * k + i] * b[i * n + column];
        }
        c[row * n + column] = sum;
    }
}

__global__ void tiled(const float* a, const float* b, float* c, int m, int k, int n) {
    __shared__ float a_tile[tile][tile];
    __shared__ float b_tile[tile][tile];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int row = blockIdx.y * tile + y;
    const int column = blockIdx.x * tile + x;

    float sum = 0;
    for (int start = 0; start < k; start += tile) {
        // A thread with no element of c still loads for the others. Zeros add nothing to a sum.
        a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int i = 0; i < tile; ++i) {
            sum += a_tile[y][i] * b_tile[i][x];
        }
        __syncthreads(); // or a quick thread would load the next tile over one still being read
    }
    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
}

void multiply(int part, const float* a, const float* b, float* c, int m, int k, int n) {
    const dim3 threads(tile, tile);
    const dim3 blocks((n + tile - 1) / tile, (m + tile - 1) / tile);
    if (part == 1) {
        naive<<<blocks, threads>>>(a, b, c, m, k, n);
    } else {
        tiled<<<blocks, threads>>>(a, b, c, m, k, n);
    }
}
