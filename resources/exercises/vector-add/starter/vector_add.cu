__global__ void add(const float* a, const float* b, float* sum, int n) {
    // TODO: find this thread's element, and add it if there is one.
}

// The three arrays are in device memory, and have n elements each.
void vector_add(const float* a, const float* b, float* sum, int n) {
    const int threads = 256;
    const int blocks = 1; // TODO: enough for n elements
    add<<<blocks, threads>>>(a, b, sum, n);
}
