// Wrong: streams are numbered within a block, so every block draws the same points.

#include <warproom/random.hpp>

using warproom::random::Philox;
using warproom::random::uniform;

constexpr int threads = 256;

__global__ void sample(double* sums, int n, int dimensions, unsigned seed) {
    double sum = 0;
    double sum_of_squares = 0;
    for (int i = blockIdx.x * threads + threadIdx.x; i < n; i += gridDim.x * threads) {
        Philox stream(seed, threadIdx.x);
        float length_squared = 0;
        for (int axis = 0; axis < dimensions; ++axis) {
            const float x = uniform(stream);
            length_squared += x * x;
        }
        const double f = expf(-length_squared);
        sum += f;
        sum_of_squares += f * f;
    }
    atomicAdd(&sums[0], sum);
    atomicAdd(&sums[1], sum_of_squares);
}

void integrate(double* sums, int n, int dimensions, unsigned seed, int blocks) {
    cudaMemset(sums, 0, 2 * sizeof(double));
    sample<<<blocks, threads>>>(sums, n, dimensions, seed);
}
