// Wrong: each thread clears and merges one bin, though there may be more bins than threads.

constexpr int threads = 256;
constexpr int most_bins = 1024;

__global__ void count_values(const int* values, int* counts, int n, int bins) {
    __shared__ int own[most_bins];
    if (const int bin = threadIdx.x; bin < bins) {
        own[bin] = 0;
    }
    __syncthreads();
    for (int i = blockIdx.x * threads + threadIdx.x; i < n; i += gridDim.x * threads) {
        atomicAdd(&own[values[i]], 1);
    }
    __syncthreads();
    if (const int bin = threadIdx.x; bin < bins) {
        atomicAdd(&counts[bin], own[bin]);
    }
}

void histogram(const int* values, int* counts, int n, int bins) {
    cudaMemset(counts, 0, bins * sizeof(int));
    const int blocks = min((n + threads - 1) / threads, 1024); // so a thread may have many values
    count_values<<<blocks, threads>>>(values, counts, n, bins);
}
