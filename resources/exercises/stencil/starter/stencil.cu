constexpr int threads = 256;
constexpr int radius = 8;

// out[i] is the mean of in[i - radius] to in[i + radius]. Beyond either end, the end's own value stands in.
__global__ void average(const float* in, float* out, int n) {
    // TODO
}

void smooth(const float* in, float* out, int n) {
    average<<<(n + threads - 1) / threads, threads>>>(in, out, n);
}
