// Wrong: every chunk has n / chunks elements, so the remainder is lost.

void scramble(unsigned* numbers, int count, cudaStream_t stream);

void pipeline(const unsigned* in, unsigned* out, unsigned* buffer, int n, int chunks) {
    cudaStream_t streams[16];
    for (int chunk = 0; chunk < chunks; ++chunk) {
        const int first = n / chunks * chunk;
        const int count = n / chunks;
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
