__global__ void add(const float* a, const float* b, float* sum, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        sum[i] = a[i] + b[i];
    }
}

// The three arrays are in device memory, and have n elements each.
void vector_add(const float* a, const float* b, float* sum, int n) {
    const int threads = 256;
    const int blocks = (n + threads - 1) / threads;
    add<<<blocks, threads>>>(a, b, sum, n);
}
