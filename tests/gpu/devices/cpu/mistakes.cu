// With the argument "wrong", every kernel here makes its mistake, and the checker must say of each line what
// its comment says, and nothing else. With "right", the same kernels are correct, and it must say nothing at
// all.

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

constexpr int threads = 64;
constexpr unsigned whole_warp = 0xffffffff;

template <class Value = int>
Value* zeroed(int count) {
    Value* memory = nullptr;
    cudaMalloc(&memory, count * sizeof(Value)); // note: allocated here
    cudaMemset(memory, 0, count * sizeof(Value));
    return memory;
}

__device__ int table[threads];

__global__ void overrun(int* values, char* letters, int n, int wrong) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n || wrong) {
        values[i] = i; // error: out of bounds in global memory (28 times)
    }
    if (i == 0) {
        letters[12 + wrong] = 'a';          // error: out of bounds in global memory (once)
        values[0] = values[-wrong];         // error: out of bounds in global memory (once)
        atomicAdd(&values[wrong << 28], 1); // error: out of bounds in global memory (once)
        table[threads - 1 + wrong] = 1;     // error: out of bounds in global memory (once)
        int local[4] = {};
        values[1] = local[3 + wrong]; // error: out of bounds in a local array (once)
    }
}

__device__ __noinline__ int element(const int* values, int at) {
    return values[at]; // error: out of bounds in shared memory (once)
}

__global__ void overrun_shared(int* out, int wrong) {
    __shared__ int first[threads];
    __shared__ int second[threads];
    extern __shared__ int sized_at_launch[];
    first[threadIdx.x] = second[threadIdx.x] = 1;
    sized_at_launch[threadIdx.x] = 1; // error: out of bounds in shared memory (48 times)
    __syncthreads();
    out[threadIdx.x] = first[threadIdx.x + wrong]; // error: out of bounds in shared memory (once)
    out[threadIdx.x] += element(second, static_cast<int>(threadIdx.x) - wrong);
}

__global__ void use_freed(int* values) {
    values[threadIdx.x] = 1; // error: use after free (64 times)
}

__global__ void use_own_heap(int wrong) {
    auto* own = static_cast<int*>(malloc(4 * sizeof(int))); // note: allocated here
    own[3 + wrong] = 1;                                     // error: out of bounds in global memory (once)
    free(own);                                              // note: freed here
    if (wrong) {
        own[0] = 1; // error: use after free (once)
    }
}

struct Pointers {
    int *stack, *heap, *none;
};

__global__ void use_pointers(Pointers given) {
    given.stack[threadIdx.x] = 1; // error: host pointer in a kernel (64 times)
    given.heap[threadIdx.x] = 1;  // error: host pointer in a kernel (64 times)
    given.none[threadIdx.x] = 1;  // error: null pointer in a kernel (64 times)
}

__global__ void read_unset(const int* copied, int* total, int wrong) {
    __shared__ int count;
    if (threadIdx.x == 0 && !wrong) {
        count = 0;
    }
    __syncthreads();
    const int value = copied[threadIdx.x]; // error: uninitialised device memory (once)
    atomicAdd(total, value);               // error: uninitialised device memory (once)
    atomicAdd(&count, 1);                  // error: uninitialised shared memory (once)
}

struct Padded {
    char letter;
    double number;
    unsigned flag : 1;
};

/// Right either way, although each line looks like a mistake to a hasty checker.
__global__ void look_suspicious(Padded* fresh, float* sine, float* cosine, float4* vectors) {
    __shared__ int found;
    __shared__ char letters[threads];
    const int i = threadIdx.x;
    if (i == 0) {
        fresh[0].letter = 'a';
        fresh[0].flag = 1;
        fresh[1] = fresh[0];
    }
    sincosf(i, &sine[i], &cosine[i]);
    vectors[i].x = sine[i] + cosine[i] + vectors[i].y;
    found = 1;
    letters[i] = found;
}

__global__ void reverse(int* values, int wrong) {
    __shared__ int tile[threads];
    tile[threadIdx.x] = values[threadIdx.x]; // note: wrote it here
    if (!wrong) {
        __syncthreads();
    }
    values[threadIdx.x] = tile[threads - 1 - threadIdx.x]; // error: shared-memory race
}

__global__ void reuse_tile(int* values, int wrong) {
    __shared__ int tile[threads];
    for (int round = 0; round < 2; ++round) {
        tile[threadIdx.x] = 1; // note: wrote it here
        __syncthreads();
        values[threadIdx.x] += tile[0]; // error: shared-memory race
        if (!wrong) {
            __syncthreads();
        }
    }
}

__global__ void count_threads(int wrong) {
    __shared__ int count;
    __shared__ int lock;
    count = lock = 0;
    __syncthreads();
    if (wrong) {
        count += 1; // error: shared-memory race // note: wrote it here
    } else {
        while (atomicCAS(&lock, 0, 1) != 0) {
        }
        count += 1;
        __threadfence_block();
        atomicExch(&lock, 0);
    }
}

/// A __syncwarp is enough between the lanes of a warp, but not between warps.
__global__ void exchange(int* values, int wrong) {
    __shared__ volatile int tile[threads];
    tile[threadIdx.x] = threadIdx.x; // note: wrote it here
    __syncwarp();
    values[threadIdx.x] = tile[threadIdx.x ^ (wrong ? 32 : 1)]; // error: shared-memory race
}

__global__ void sum_in_step(int wrong) {
    __shared__ volatile int tile[threads];
    tile[threadIdx.x] = tile[threadIdx.x + 32] = 1;
    __syncthreads();
    for (int distance = 16; distance > 0; distance /= 2) {
        const int sum = tile[threadIdx.x] + tile[threadIdx.x + distance];
        if (!wrong) {
            __syncwarp();
        }
        tile[threadIdx.x] = sum; // advice: counts on a warp moving in step
        if (!wrong) {
            __syncwarp();
        }
    }
    assert(threadIdx.x != 0 || tile[0] == 32);
}

__global__ void skip_barrier(int wrong) {
    if ((wrong ? threadIdx.x : blockIdx.x) < 16) {
        __syncthreads(); // error: barrier skipped by some threads (2 times)
    }
    if (threadIdx.x != 0) {
        return;
    }
    table[blockIdx.x] = 1;
}

__global__ void wait_elsewhere(int wrong) {
    for (int round = 0; round < (wrong ? threadIdx.x : 3); ++round) {
        __syncthreads(); // error: barrier skipped by some threads (once)
    }
    __syncthreads(); // note: waited here instead
}

__global__ void leave_early(int n) {
    if (threadIdx.x >= n) {
        return; // advice: return before a barrier
    }
    __syncthreads(); // note: the others waited here
}

__global__ void transpose(const int* in, int* out, int wrong) {
    __shared__ int tile[32 * 33];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int row = wrong ? 32 : 33;
    tile[y * row + x] = in[y * 32 + x];
    __syncthreads();
    const int value = tile[x * row + y];          // advice: bank conflict
    out[wrong ? x * 32 + y : y * 32 + x] = value; // advice: uncoalesced access
}

__global__ void deadlock() {
    if (threadIdx.x < 16) {
        __shfl_sync(whole_warp, 1, 0); // stopped: is in a deadlock
    }
    __syncthreads();
}

__global__ void search(const int* values) {
    for (int at = 0; values[at] != 7; ++at) { // astray: went on and on
    }
}

__global__ void spin(volatile int* values) {
    values[threads] = 1; // endless: out of bounds in global memory
    while (values[0] == 0) {
    }
}

void misuse_memory(int wrong) {
    overrun<<<2, threads>>>(zeroed(100), zeroed<char>(13), 100, wrong);
    overrun_shared<<<1, threads, wrong ? threads : threads * sizeof(int)>>>(zeroed(threads), wrong);

    int* const old = zeroed(threads);
    cudaFree(old); // note: freed here
    int* const fresh = zeroed(threads);
    use_freed<<<1, threads>>>(wrong ? old : fresh);
    use_own_heap<<<1, 1>>>(wrong);

    int stack[threads];
    std::vector<int> heap(1 << 20);
    use_pointers<<<1, threads>>>(wrong ? Pointers{stack, heap.data(), nullptr}
                                       : Pointers{fresh, fresh, fresh});

    int* unset = nullptr;
    cudaMalloc(&unset, 1 << 20); // note: allocated here
    cudaMemcpy(unset, heap.data(), threads * sizeof(int) - wrong, cudaMemcpyHostToDevice);
    cudaMemcpy(unset + 1024, unset, 2 * threads * sizeof(int), cudaMemcpyDeviceToDevice);
    read_unset<<<1, threads>>>(unset + 1024, wrong ? unset + 2048 : fresh, wrong);
    look_suspicious<<<1, threads>>>(reinterpret_cast<Padded*>(unset + 3072),
                                    reinterpret_cast<float*>(unset + 4096),
                                    reinterpret_cast<float*>(unset + 5120), zeroed<float4>(threads));

    use_freed<<<1, wrong ? 2048 : threads>>>(fresh);                   // error: invalid launch (once)
    cudaMemcpy(stack, fresh + wrong, sizeof stack, cudaMemcpyDefault); // error: invalid copy (once)
    cudaFree(wrong ? old : fresh);                                     // error: invalid free (once)
}

void misuse_threads(int wrong) {
    int* const values = zeroed(1024);
    reverse<<<1, threads>>>(values, wrong);
    reuse_tile<<<1, threads>>>(values, wrong);
    count_threads<<<3, threads>>>(wrong);
    exchange<<<1, threads>>>(values, wrong);
    skip_barrier<<<2, threads>>>(wrong);
    wait_elsewhere<<<1, threads>>>(wrong);
}

void deserve_advice(int wrong) {
    sum_in_step<<<1, 32>>>(wrong);
    leave_early<<<1, threads>>>(threads - wrong);
    transpose<<<1, dim3(32, 32)>>>(zeroed(1024), zeroed(1024), wrong);

    // A program that looks at the error may have meant to cause it.
    cudaGetLastError();
    leave_early<<<1 - wrong, threads>>>(threads); // advice: invalid launch
    assert((cudaGetLastError() != cudaSuccess) == wrong);
    assert((cudaMemset(nullptr, 0, wrong) != cudaSuccess) == wrong); // advice: invalid fill
}

int main(int, char** arguments) {
    const std::string mode = arguments[1];
    if (mode == "stopped") {
        deadlock<<<1, 32>>>();
    } else if (mode == "astray") {
        search<<<1, 1>>>(zeroed(threads));
        std::abort();
    } else if (mode == "endless") {
        spin<<<1, 1>>>(zeroed(threads));
    } else {
        misuse_memory(mode == "wrong");
        cudaDeviceReset();
        misuse_threads(mode == "wrong");
        deserve_advice(mode == "wrong" || mode == "advised");
    }
    std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
    return mode == "failing" ? 7 : 0;
}
