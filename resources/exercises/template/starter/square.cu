__global__ void square(const float* values, float* squares, int n) {
    // TODO
}

void square_all(const float* values, float* squares, int n) {
    square<<<(n + 255) / 256, 256>>>(values, squares, n);
}
