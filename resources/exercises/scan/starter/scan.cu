constexpr int threads = 256;

// Replaces this block's values by their running totals, and stores the last of those in totals[blockIdx.x].
__global__ void scan_blocks(int* values, int* totals, int n) {
    // TODO
}

// By now totals[b] is the sum of blocks 0 to b.
__global__ void add_earlier_blocks(int* values, const int* totals, int n) {
    // TODO
}

// `values` is in device memory, and is scanned in place.
void scan(int* values, int n) {
    const int blocks = (n + threads - 1) / threads;
    int* totals = nullptr;
    cudaMalloc(&totals, blocks * sizeof(int));
    scan_blocks<<<blocks, threads>>>(values, totals, n);
    // TODO: if there is more than one block, finish the job.
    cudaFree(totals);
}
