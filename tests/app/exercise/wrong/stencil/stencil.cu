// Wrong: only the halo is clamped, so a block that is not full reads beyond the input's end.

constexpr int threads = 256;
constexpr int radius = 8;

__global__ void average(const float* in, float* out, int n) {
    __shared__ float window[threads + 2 * radius];
    const int first = blockIdx.x * threads;
    const int t = threadIdx.x;
    window[radius + t] = in[first + t];
    if (t < radius) {
        window[t] = in[max(first + t - radius, 0)];
        window[radius + threads + t] = in[min(first + threads + t, n - 1)];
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
