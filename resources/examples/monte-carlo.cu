// Monte Carlo pi
// Throws four million darts at a square. Each thread has its own random stream, the same on every device.

#include <warproom/random.hpp>

#include <cmath>
#include <cstdio>

namespace wr = warproom::random;

constexpr int threads = 4096;
constexpr int darts_each = 1000;
constexpr std::uint64_t seed = 2024;

// Whole numbers, so that no device rounds differently from another.
__host__ __device__ unsigned count_hits(wr::Philox stream) {
    constexpr std::uint64_t side = 1 << 30;
    unsigned hits = 0;
    for (int dart = 0; dart < darts_each; ++dart) {
        const std::uint64_t x = wr::below(stream, side);
        const std::uint64_t y = wr::below(stream, side);
        hits += x * x + y * y < side * side;
    }
    return hits;
}

__global__ void throw_darts(unsigned* hits) {
    hits[blockIdx.x * blockDim.x + threadIdx.x] = count_hits(wr::thread_stream(seed));
}

int main() {
    unsigned* device_hits = nullptr;
    unsigned hits[threads];
    cudaMalloc(&device_hits, sizeof hits);
    throw_darts<<<threads / 256, 256>>>(device_hits);
    if (const cudaError_t error = cudaMemcpy(hits, device_hits, sizeof hits, cudaMemcpyDeviceToHost)) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
        return 1;
    }
    cudaFree(device_hits);

    double total = 0;
    for (const unsigned each : hits) {
        total += each;
    }
    const double pi = 4 * total / threads / darts_each;
    std::printf("pi is about %.6f, which is off by %.6f\n", pi, std::fabs(pi - M_PI));

    // The host can replay any thread's stream.
    const bool agrees = count_hits(wr::Philox(seed, 1234)) == hits[1234];
    std::printf("%s: thread 1234 had %u hits\n", agrees ? "PASSED" : "FAILED", hits[1234]);
    return agrees ? 0 : 1;
}
