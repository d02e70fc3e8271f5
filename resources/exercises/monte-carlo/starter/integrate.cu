#include <warproom/random.hpp>

using warproom::random::Philox;
using warproom::random::uniform;

constexpr int threads = 256;

// Adds f of each of the n points to sums[0], and its square to sums[1].
// Point i takes its coordinates, in order, from the stream Philox(seed, i).
__global__ void sample(double* sums, int n, int dimensions, unsigned seed) {
    // TODO
}

void integrate(double* sums, int n, int dimensions, unsigned seed, int blocks) {
    cudaMemset(sums, 0, 2 * sizeof(double));
    sample<<<blocks, threads>>>(sums, n, dimensions, seed);
}
