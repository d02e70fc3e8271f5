// c = a * b, where a is m by k, b is k by n and c is m by n. Each is stored row after row.

constexpr int tile = 16;

__global__ void naive(const float* a, const float* b, float* c, int m, int k, int n) {
    // TODO, part 1: compute one element of c.
}

__global__ void tiled(const float* a, const float* b, float* c, int m, int k, int n) {
    // TODO, part 2: the same, reading a and b through two __shared__ tiles.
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
