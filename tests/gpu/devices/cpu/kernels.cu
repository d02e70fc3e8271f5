// For cpu_device_test, which finds them by their C names. Unlike programs/, many would hang a real GPU.

extern "C" {

__device__ int counter = 7;
__device__ int table[16];

__global__ void count(int by) {
    atomicAdd(&counter, by);
}

/// Runs until the host sets the flag.
__global__ void wait_for_flag(volatile int* flag) {
    while (*flag == 0) {
    }
}

/// Ends only if all its blocks run at the same time.
__global__ void meet(int* arrivals) {
    atomicAdd(arrivals, 1);
    while (atomicAdd(arrivals, 0) < gridDim.x) {
    }
}

__global__ void sleep_for(long long nanoseconds) {
    for (const long long start = clock64(); clock64() - start < nanoseconds;) {
    }
}

__global__ void print_in_pieces(int lines) {
    for (int line = 0; line < lines; ++line) {
        printf("block %d ", blockIdx.x);
        printf("thread %d line %d\n", threadIdx.x, line);
    }
}

// In each of the rest, thread 37 of block 0 goes wrong, and all the other blocks would run for ever.
#define MISTAKE(name, ...)                                                                                   \
    __global__ void name(int* memory, int large) {                                                           \
        while (blockIdx.x != 0) {                                                                            \
        }                                                                                                    \
        const bool is_culprit = threadIdx.x == 37;                                                           \
        __VA_ARGS__                                                                                          \
    }

__device__ int descend(volatile int* above) {
    volatile int here[8] = {*above};
    return descend(here) + here[1];
}

MISTAKE(overrun_allocation, memory[is_culprit ? large : 0] = 1;)
MISTAKE(overrun_after_barrier, __syncthreads(); memory[is_culprit ? large : 0] = 1; __syncthreads();)
MISTAKE(overrun_shared, __shared__ int values[64]; values[is_culprit ? large >> 14 : 0] = 1; __syncthreads();
        *memory = values[1];)
MISTAKE(overrun_variable, table[is_culprit ? large : 0] = 1;)
MISTAKE(overflow_stack, if (is_culprit) { *memory = descend(memory); })
MISTAKE(jump_wildly, if (is_culprit) { reinterpret_cast<void (*)()>(memory)(); })
MISTAKE(
    smash_stack, volatile long long few[2];
    for (int at = 0; is_culprit && at < large >> 19; ++at) { few[at] = 4096; })
MISTAKE(print_bad_string, if (is_culprit) { printf("%s", reinterpret_cast<char*>(memory + large)); })
MISTAKE(
    free_twice, if (is_culprit) {
        void* once = malloc(8);
        free(once);
        free(once);
    })
MISTAKE(use_no_texture, if (is_culprit) { *memory = tex1Dfetch<int>(large, 0); })
MISTAKE(deadlock, if (is_culprit) { __syncwarp(); } __syncthreads();)

} // extern "C"

int main() {}
