#include "parts.h"

__device__ int common = 3;
static __device__ int mark = 2;

__device__ int twice(int value) {
    return 2 * value;
}

static __global__ void add_to_mark() {
    mark += twice(100);
}

int run_other_kernel() {
    add_to_mark<<<1, 1>>>();
    int value = 0;
    cudaMemcpyFromSymbol(&value, mark, sizeof value);
    return value;
}
