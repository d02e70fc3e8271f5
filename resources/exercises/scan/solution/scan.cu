constexpr int threads = 256;

// Replaces this block's values by their running totals, and stores the last of those in totals[blockIdx.x].
__global__ void scan_blocks(int* values, int* totals, int n) {
    __shared__ int running[threads];
    const int t = threadIdx.x;
    const int i = blockIdx.x * threads + t;
    running[t] = i < n ? values[i] : 0;

    for (int distance = 1; distance < threads; distance *= 2) {
        __syncthreads();
        const int earlier = t >= distance ? running[t - distance] : 0;
        __syncthreads(); // everyone has read before anyone writes
        running[t] += earlier;
    }
    if (i < n) {
        values[i] = running[t];
    }
    if (t == threads - 1) {
        totals[blockIdx.x] = running[t];
    }
}

// By now totals[b] is the sum of blocks 0 to b.
__global__ void add_earlier_blocks(int* values, const int* totals, int n) {
    const int i = blockIdx.x * threads + threadIdx.x;
    if (blockIdx.x > 0 && i < n) {
        values[i] += totals[blockIdx.x - 1];
    }
}

// `values` is in device memory, and is scanned in place.
void scan(int* values, int n) {
    const int blocks = (n + threads - 1) / threads;
    int* totals = nullptr;
    cudaMalloc(&totals, blocks * sizeof(int));
    scan_blocks<<<blocks, threads>>>(values, totals, n);
    if (blocks > 1) {
        scan(totals, blocks);
        add_earlier_blocks<<<blocks, threads>>>(values, totals, n);
    }
    cudaFree(totals);
}
