// Each scenario goes up to a limit of the lab, or past it.

#include <chrono>
#include <cstdio>
#include <string>
#include <unistd.h>

constexpr std::size_t mebibyte = 1 << 20;

__global__ void wait_for_zero(const volatile int* value) {
    while (*value != 0) {
    }
}

__global__ void count_to(volatile int* value, int last) {
    for (*value = 0; *value < last; *value = *value + 1) {
    }
}

__global__ void write_to(int* value) {
    *value = 1;
}

__global__ void chatter() {
    for (int line = 0; line < 256; ++line) {
        printf("%1023d\n", line);
    }
}

#ifdef DECLARED
__device__ char large[256 * mebibyte];
#endif

#if defined(DECLARED) || defined(UNDECLARED)
__global__ void fill_large(const volatile int* value) {
#ifdef UNDECLARED
    static char large[1250 * mebibyte];
#endif
    for (std::size_t index = threadIdx.x * 4096; index < sizeof large; index += blockDim.x * 4096) {
        static_cast<volatile char*>(large)[index] = 1;
    }
    while (*value != 0) {
    }
}
#endif

#ifdef LOCAL
__global__ void use_local(int* value) {
    volatile int local[4096];
    for (int index = 0; index < 4096; ++index) {
        local[index] = index;
    }
    *value = local[*value % 4096];
}
#endif

int say(cudaError_t status) {
    std::printf("%s\n", cudaGetErrorName(status));
    std::fflush(stdout);
    return status == cudaSuccess ? 0 : 1;
}

void say_memory() {
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    std::printf("%zu of %zu\n", free / mebibyte, total / mebibyte);
}

void use_the_share() {
    cudaDeviceProp properties{};
    cudaGetDeviceProperties(&properties, 0);
    std::printf("%zu\n", properties.totalGlobalMem / mebibyte);
    say_memory();
    void* block = nullptr;
    say(cudaMalloc(&block, 100 * mebibyte));
    say_memory();
    void* small = nullptr;
    int granted = 0;
    while (cudaMalloc(&small, mebibyte) == cudaSuccess) {
        ++granted;
    }
    std::printf("%d more\n", granted);
    cudaFree(block);
    say(cudaMalloc(&block, 100 * mebibyte));
    cudaDeviceReset();
    say_memory();
}

/// Queues kernels of about 50 ms, for four seconds in all, before it waits.
cudaError_t queue_many_kernels(int* value) {
    int last = 1 << 10;
    for (std::chrono::duration<double> took{}; took.count() < 0.035; last += last / 2) {
        const auto start = std::chrono::steady_clock::now();
        count_to<<<1, 1>>>(value, last);
        cudaDeviceSynchronize();
        took = std::chrono::steady_clock::now() - start;
    }
    for (int launch = 0; launch < 60; ++launch) {
        count_to<<<1, 1>>>(value, last);
    }
    return cudaDeviceSynchronize();
}

int main(int argc, char** argv) {
    const std::string scenario = argc > 1 ? argv[1] : "";
    int* value = nullptr;
    cudaMalloc(&value, sizeof *value);
    write_to<<<1, 1>>>(value);
    if (cudaGetLastError() != cudaSuccess || say(cudaDeviceSynchronize()) != 0) {
        return 1;
    }
    if (scenario == "share") {
        use_the_share();
    } else if (scenario == "unchecked") {
        cudaMalloc(&value, 1024 * mebibyte);
        write_to<<<1, 1>>>(value);
    } else if (scenario == "endless") {
        for (int launch = 0; launch < 200; ++launch) {
            launch == 100 ? wait_for_zero<<<1, 1>>>(value) : write_to<<<1, 1>>>(value);
        }
    } else if (scenario == "many") {
        return say(queue_many_kernels(value));
    } else if (scenario == "for-ever") {
        while (cudaMemset(value, 0, sizeof *value) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess) {
            usleep(10000);
        }
    } else if (scenario == "idle") {
        pause();
    } else if (scenario == "chatter") {
        for (int launch = 0; launch < 280; ++launch) {
            chatter<<<1, 1>>>();
            cudaDeviceSynchronize();
        }
    }
#if defined(DECLARED) || defined(UNDECLARED)
    fill_large<<<1, 32>>>(value);
#elif defined(LOCAL)
    use_local<<<1, 1>>>(value);
    return say(cudaGetLastError());
#endif
    return say(cudaDeviceSynchronize());
}
