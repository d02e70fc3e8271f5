__global__ void square(const float* values, float* squares, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        squares[i] = values[i] * values[i];
    }
}

void square_all(const float* values, float* squares, int n) {
    square<<<(n + 255) / 256, 256>>>(values, squares, n);
}
