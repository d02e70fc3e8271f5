// One program from all the files in this folder, with or without -rdc=true -DRELOCATABLE. Both CUDA files
// have a private kernel and a private variable of the same name.

#include "../check.cuh"
#include "parts.h"

static __device__ int mark = 1;

static __global__ void add_to_mark() {
    mark += 10;
}

#ifdef RELOCATABLE
extern __device__ int common;
__device__ int twice(int value);

__global__ void use_other_file() {
    EXPECT(twice(common) == 14);
}
#endif

int main() {
    add_to_mark<<<1, 1>>>();
    CHECK(run_other_kernel() == 202);
    int value = 0;
    cudaMemcpyFromSymbol(&value, mark, sizeof value);
    CHECK(value == 11 && add_in_c(2, 3) == 5 && count_devices() > 0);
#ifdef RELOCATABLE
    value = 7;
    cudaMemcpyToSymbol(common, &value, sizeof value);
    use_other_file<<<1, 1>>>();
#endif
    finish("several files");
    return failures != 0;
}
