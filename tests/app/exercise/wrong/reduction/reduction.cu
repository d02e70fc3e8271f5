// Wrong: the total is not set to zero first.

constexpr int threads = 256;

__global__ void add_up(const int* values, int* total, int n) {
    __shared__ int sums[threads];
    int own = 0;
    for (int i = blockIdx.x * threads + threadIdx.x; i < n; i += gridDim.x * threads) {
        own += values[i];
    }
    sums[threadIdx.x] = own;

    for (int half = threads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            sums[threadIdx.x] += sums[threadIdx.x + half];
        }
    }
    if (threadIdx.x == 0) {
        atomicAdd(total, sums[0]);
    }
}

void sum(const int* values, int* total, int n) {
    const int blocks = min((n + threads - 1) / threads, 1024);
    add_up<<<blocks, threads>>>(values, total, n);
}
