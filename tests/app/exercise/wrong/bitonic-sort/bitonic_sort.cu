// Wrong: the merging stops at the last size that fits, which is enough only for a power of two.

constexpr int threads = 256;

__global__ void compare_and_swap(int* keys, int n, int mask) {
    const int i = blockIdx.x * threads + threadIdx.x;
    const int partner = i ^ mask;
    if (i < partner && partner < n) {
        const int low = keys[i];
        const int high = keys[partner];
        if (low > high) {
            keys[i] = high;
            keys[partner] = low;
        }
    }
}

void bitonic_sort(int* keys, int n) {
    const int blocks = (n + threads - 1) / threads;
    for (int size = 2; size <= n; size *= 2) {
        compare_and_swap<<<blocks, threads>>>(keys, n, size - 1);
        for (int distance = size / 4; distance > 0; distance /= 2) {
            compare_and_swap<<<blocks, threads>>>(keys, n, distance);
        }
    }
}
