// In main.cu. Queues a kernel on `stream` that scrambles `count` numbers in device memory, each by itself.
void scramble(unsigned* numbers, int count, cudaStream_t stream);

// `in` and `out` are in pinned host memory, and `buffer` is on the device. Each has n elements.
// There are from 1 to 16 chunks. When this returns, `out` must be complete.
void pipeline(const unsigned* in, unsigned* out, unsigned* buffer, int n, int chunks) {
    cudaStream_t streams[16];
    for (int chunk = 0; chunk < chunks; ++chunk) {
        // Rounding the ends, not the length, shares out what is left over.
        const int first = static_cast<long long>(n) * chunk / chunks;
        const int count = static_cast<long long>(n) * (chunk + 1) / chunks - first;
        const size_t bytes = count * sizeof(unsigned);
        cudaStreamCreate(&streams[chunk]);
        cudaMemcpyAsync(buffer + first, in + first, bytes, cudaMemcpyHostToDevice, streams[chunk]);
        scramble(buffer + first, count, streams[chunk]);
        cudaMemcpyAsync(out + first, buffer + first, bytes, cudaMemcpyDeviceToHost, streams[chunk]);
    }
    for (int chunk = 0; chunk < chunks; ++chunk) {
        cudaStreamSynchronize(streams[chunk]);
        cudaStreamDestroy(streams[chunk]);
    }
}
