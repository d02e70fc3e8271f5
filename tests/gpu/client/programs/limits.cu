// Where a forwarded program differs from a local one, and how its time is told.

#include "observe.cuh"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>

namespace {
template <class T>
__global__ void increment(T* value) {
    ++*value;
}
} // namespace

int count_on_device(int launches) {
    int value = 0;
    int* block = nullptr;
    cudaMalloc(&block, sizeof value);
    cudaMemcpy(block, &value, sizeof value, cudaMemcpyHostToDevice);
    for (int i = 0; i < launches; ++i) {
        increment<<<1, 1>>>(block);
    }
    cudaMemcpy(&value, block, sizeof value, cudaMemcpyDeviceToHost);
    cudaFree(block);
    return value;
}

void unsupported() {
    cudaIpcMemHandle_t handle;
    void* block = nullptr;
    cudaMalloc(&block, 4);
    SHOW(cudaIpcGetMemHandle(&handle, block));
    SHOW(cudaIpcGetMemHandle(&handle, block));
    std::printf("%d\n", count_on_device(1));
}

void forked() {
    count_on_device(1);
    if (fork() == 0) {
        SHOW(cudaDeviceSynchronize());
        std::exit(0);
    }
    wait(nullptr);
    std::printf("%d\n", count_on_device(2));
}

// The test stops the worker while this waits for its input, so the span holds a long wait on Warproom.
void span() {
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    cudaDeviceSynchronize();
    std::puts("ready");
    std::fflush(stdout);
    const auto host_start = std::chrono::steady_clock::now();
    std::getchar();
    const std::chrono::duration<double, std::milli> host = std::chrono::steady_clock::now() - host_start;
    cudaDeviceSynchronize();
    const std::chrono::duration<double, std::milli> all = std::chrono::steady_clock::now() - host_start;
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float timed = 0;
    cudaEventElapsedTime(&timed, start, stop);
    std::printf("%f %f %f\n", host.count(), timed, all.count());
}

// Makes no further call, so only the library's own thread can send the copy and take its bytes.
void quiet() {
    int* block = nullptr;
    int* pinned = nullptr;
    cudaMalloc(&block, sizeof(int));
    cudaMallocHost(&pinned, sizeof(int));
    *pinned = 0;
    increment<<<1, 1>>>(block);
    cudaMemcpyAsync(pinned, block, sizeof(int), cudaMemcpyDeviceToHost);
    while (*static_cast<volatile int*>(pinned) == 0) {
        usleep(1000);
    }
    std::printf("%d\n", *pinned);
}

void endless_copies() {
    constexpr size_t size = 16 << 20;
    void* host = std::calloc(1, size);
    void* block = nullptr;
    cudaMalloc(&block, size);
    for (int round = 0; cudaMemcpy(block, host, size, cudaMemcpyHostToDevice) == cudaSuccess &&
                        cudaMemcpy(host, block, size, cudaMemcpyDeviceToHost) == cudaSuccess;
         ++round) {
        if (round == 0) {
            std::puts("ready");
            std::fflush(stdout);
        }
    }
    SHOW(cudaDeviceSynchronize());
}

void few_changes() {
    constexpr size_t count = 4 << 20;
    int* values = nullptr;
    cudaMallocManaged(&values, count * sizeof(int));
    values[0] = 1;
    values[count - 1] = 7;
    for (int round = 0; round < 2; ++round) {
        increment<<<1, 1>>>(values + count / 2);
        cudaDeviceSynchronize();
    }
    if (fork() == 0) {
        values[count / 2] = 100;
        std::exit(0);
    }
    wait(nullptr);
    increment<<<1, 1>>>(values + count / 2);
    cudaDeviceSynchronize();
    std::printf("%d\n", values[count / 2]);
}

void few_changes_then_waits() {
    few_changes();
    std::puts("ready");
    std::fflush(stdout);
    std::getchar();
}

// Each asks for more than half of the run's share, so it succeeds only if the one before has gone.
void share() {
    size_t free = 0;
    size_t total = 0;
    cudaMemGetInfo(&free, &total);
    const size_t size = total / 8 * 5;
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    void* block = nullptr;
    void* refused = nullptr;
    cudaArray_t array = nullptr;
    std::printf("%d ", cudaMallocManaged(&block, size));
    const cudaError_t statuses[] = {cudaMallocManaged(&refused, size),
                                    cudaHostAlloc(&refused, size, cudaHostAllocMapped),
                                    cudaMallocAsync(&refused, size, nullptr),
                                    cudaMallocArray(&array, &format, 4096, size / 4096 / sizeof(float)),
                                    cudaDeviceSetLimit(cudaLimitMallocHeapSize, size)};
    for (const cudaError_t status : statuses) {
        std::printf("%d ", status);
    }
    cudaFree(block);
    std::printf("%d ", cudaMallocAsync(&block, size, nullptr));
    cudaFreeAsync(block, nullptr);
    std::printf("%d ", cudaMallocArray(&array, &format, 4096, size / 4096 / sizeof(float)));
    cudaFreeArray(array);
    std::printf("%d\n", cudaMalloc(&block, size));
}

void crash() {
    count_on_device(1);
    std::abort();
}

int main(int argc, char** argv) {
    return play(argc, argv,
                {{"one-launch", [] { std::printf("%d\n", count_on_device(1)); }},
                 {"many-launches", [] { std::printf("%d\n", count_on_device(5000)); }},
                 {"unsupported", unsupported},
                 {"forked", forked},
                 {"few-changes", few_changes},
                 {"few-changes-then-waits", few_changes_then_waits},
                 {"share", share},
                 {"crash", crash},
                 {"span", span},
                 {"quiet", quiet},
                 {"endless-copies", endless_copies},
                 {"no-call", [] { std::puts(cudaGetErrorName(cudaGetLastError())); }}});
}
