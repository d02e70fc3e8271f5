constexpr int threads = 256;
constexpr int radius = 8;

// out[i] is the mean of in[i - radius] to in[i + radius]. Beyond either end, the end's own value stands in.
__global__ void average(const float* in, float* out, int n) {
    __shared__ float window[threads + 2 * radius];
    const int first = blockIdx.x * threads;
    for (int slot = threadIdx.x; slot < threads + 2 * radius; slot += threads) {
        window[slot] = in[min(max(first + slot - radius, 0), n - 1)];
    }
    __syncthreads();

    const int i = first + threadIdx.x;
    if (i < n) {
        float sum = 0;
        for (int offset = 0; offset <= 2 * radius; ++offset) {
            sum += window[threadIdx.x + offset];
        }
        out[i] = sum / (2 * radius + 1);
    }
}

void smooth(const float* in, float* out, int n) {
    average<<<(n + threads - 1) / threads, threads>>>(in, out, n);
}
