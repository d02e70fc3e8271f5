// Wrong: the spare threads of the last block do not stop.

__global__ void add(const float* a, const float* b, float* sum, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    sum[i] = a[i] + b[i];
}

void vector_add(const float* a, const float* b, float* sum, int n) {
    const int threads = 256;
    const int blocks = (n + threads - 1) / threads;
    add<<<blocks, threads>>>(a, b, sum, n);
}
