// In main.cu. Queues a kernel on `stream` that scrambles `count` numbers in device memory, each by itself.
void scramble(unsigned* numbers, int count, cudaStream_t stream);

// `in` and `out` are in pinned host memory, and `buffer` is on the device. Each has n elements.
// There are from 1 to 16 chunks. When this returns, `out` must be complete.
void pipeline(const unsigned* in, unsigned* out, unsigned* buffer, int n, int chunks) {
    // TODO: this gives the right numbers, one thing at a time. Give each chunk a stream of its own.
    cudaMemcpy(buffer, in, n * sizeof(unsigned), cudaMemcpyHostToDevice);
    scramble(buffer, n, 0);
    cudaMemcpy(out, buffer, n * sizeof(unsigned), cudaMemcpyDeviceToHost);
}
