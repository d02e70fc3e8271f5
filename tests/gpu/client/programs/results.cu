// Correct programs, and what they compute and print.

#include "observe.cuh"

#include <cstdint>
#include <thread>
#include <vector>

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int counter = 10;

struct alignas(32) Wide {
    double values[100];
    char tag;
};

__global__ void mixed(char a, double b, short c, Wide wide, bool d, float4 e, long long f) {
    printf("%c %.1f %d %.1f %c %d %.1f %lld\n", a, b, c, wide.values[99], wide.tag, d, e.w, f);
}

template <class T, int Factor>
__global__ void scale(T* values, size_t count) {
    for (size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x; i < count;
         i += size_t{gridDim.x} * blockDim.x) {
        values[i] *= Factor;
    }
}

namespace {
__global__ void say(int number) {
    printf("kernel %d\n", number);
}
} // namespace

static __global__ void weigh() {
    atomicAdd(&counter, weights[threadIdx.x]);
}

__global__ void dawdle(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

std::uint32_t digest(const std::uint32_t* values, size_t count) {
    std::uint32_t sum = 0;
    for (size_t i = 0; i < count; ++i) {
        sum = sum * 31 + values[i];
    }
    return sum;
}

void number(std::uint32_t* values, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        values[i] = static_cast<std::uint32_t>(i * 2654435761U);
    }
}

void device() {
    int count = 0;
    int current = -1;
    int warp = 0;
    int runtime = 0;
    int driver = 0;
    size_t free = 0;
    size_t total = 0;
    cudaDeviceProp properties;
    SHOW(cudaGetDeviceCount(&count));
    SHOW(cudaGetDevice(&current));
    SHOW(cudaGetDeviceProperties(&properties, current));
    SHOW(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, current));
    SHOW(cudaMemGetInfo(&free, &total));
    SHOW(cudaRuntimeGetVersion(&runtime));
    SHOW(cudaDriverGetVersion(&driver));
    std::printf("%d %d %d %d %d %zu\n", count > 0, current, warp, properties.maxThreadsPerBlock,
                properties.maxGridSize[1], properties.sharedMemPerBlock);
    std::printf("%d %d %d %d\n", free > 0 && free <= total, total == properties.totalGlobalMem,
                runtime == CUDART_VERSION, driver >= CUDART_VERSION / 1000 * 1000);
    std::printf("%s; %d\n", cudaGetErrorString(cudaSuccess), cudaCreateChannelDesc<float2>().y);
}

void signatures() {
    Wide wide{};
    wide.values[99] = 9.5;
    wide.tag = 'w';
    mixed<<<1, 1>>>('a', 2.5, -3, wide, true, make_float4(1, 2, 3, 4), 1LL << 40);
    SHOW(cudaDeviceSynchronize());
    int seven = 7;
    void* arguments[] = {&seven};
    cudaKernel_t handle = nullptr;
    SHOW(cudaGetKernel(&handle, say));
    SHOW(cudaLaunchKernel(reinterpret_cast<const void*>(handle), 1, 1, arguments));
    SHOW(cudaDeviceSynchronize());
}

void output_order() {
    std::vector<int> host(1 << 20);
    int* block = nullptr;
    cudaStream_t stream = nullptr;
    cudaEvent_t event = nullptr;
    cudaMalloc(&block, 4 << 20);
    cudaStreamCreate(&stream);
    cudaEventCreate(&event);
    say<<<1, 1>>>(1);
    std::printf("launched\n");
    SHOW(cudaDeviceSynchronize());
    say<<<1, 1>>>(2);
    SHOW(cudaMemcpy(host.data(), block, 4, cudaMemcpyDeviceToHost));
    say<<<1, 1>>>(3);
    SHOW(cudaMemcpy(block, host.data(), 4 << 20, cudaMemcpyHostToDevice));
    say<<<1, 1, 0, stream>>>(4);
    SHOW(cudaStreamSynchronize(stream));
    say<<<1, 1>>>(5);
    cudaEventRecord(event);
    SHOW(cudaEventSynchronize(event));
    say<<<1, 1>>>(6);
    SHOW(cudaFree(block));
    say<<<1, 1>>>(7);
    SHOW(cudaDeviceReset());
}

void variables() {
    const int heavier[2] = {30, 40};
    int total = 0;
    int* address = nullptr;
    size_t size = 0;
    for (int round = 0; round < 2; ++round) {
        weigh<<<1, 4>>>();
        cudaMemcpyFromSymbol(&total, counter, sizeof total);
        std::printf("as initialised: %d\n", total);
        cudaMemcpyToSymbol(weights, heavier, sizeof heavier, 2 * sizeof(int));
        weigh<<<1, 4>>>();
        cudaGetSymbolAddress(reinterpret_cast<void**>(&address), counter);
        cudaGetSymbolSize(&size, weights);
        cudaMemcpy(&total, address, sizeof total, cudaMemcpyDeviceToHost);
        std::printf("changed: %d, size %zu\n", total, size);
        cudaMemcpyToSymbolAsync(counter, heavier, sizeof(int));
        cudaMemcpyFromSymbolAsync(&total, counter, sizeof total);
        std::printf("replaced: %d\n", total);
        SHOW(cudaDeviceReset());
    }
}

void copy_sizes() {
    for (const size_t count : {1, 4095, 4096, 4097, 262143, 262144, 262145, 10'000'001}) {
        const size_t size = count * sizeof(std::uint32_t);
        std::vector<std::uint32_t> host(count);
        number(host.data(), count);
        std::uint32_t* first = nullptr;
        std::uint32_t* second = nullptr;
        cudaMalloc(&first, size);
        cudaMalloc(&second, size);
        cudaMemcpy(first, host.data(), size, cudaMemcpyHostToDevice);
        host.assign(count, 0);
        scale<std::uint32_t, 3><<<64, 128>>>(first, count);
        cudaMemset(first, 0x1A5, size / 3);
        cudaMemcpy(second, first, size, cudaMemcpyDeviceToDevice);
        cudaMemcpy(host.data(), second, size, cudaMemcpyDefault);
        cudaFree(first);
        cudaFree(second);
        std::printf("%zu: %08x %s\n", count, digest(host.data(), count),
                    cudaGetErrorName(cudaGetLastError()));
    }
}

// More bytes in flight, both ways at once, than any buffer between the program and the device holds.
void pipeline() {
    constexpr size_t parts = 48;
    constexpr size_t part = 400'000;
    constexpr size_t size = part * sizeof(std::uint32_t);
    std::uint32_t* in = nullptr;
    std::uint32_t* out = nullptr;
    std::uint32_t* block = nullptr;
    cudaMallocHost(&in, parts * size);
    cudaHostAlloc(&out, parts * size, cudaHostAllocPortable);
    cudaMalloc(&block, parts * size);
    number(in, parts * part);
    cudaStream_t streams[3];
    for (cudaStream_t& stream : streams) {
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    }
    dawdle<<<1, 1, 0, streams[0]>>>(100'000'000);
    for (size_t i = 0; i < parts; ++i) {
        cudaStream_t stream = streams[i % 3];
        cudaMemcpyAsync(block + i * part, in + i * part, size, cudaMemcpyHostToDevice, stream);
        scale<std::uint32_t, 5><<<32, 128, 0, stream>>>(block + i * part, part);
        cudaMemcpyAsync(out + i * part, block + i * part, size, cudaMemcpyDeviceToHost, stream);
    }
    for (cudaStream_t stream : streams) {
        cudaStreamDestroy(stream);
    }
    SHOW(cudaDeviceSynchronize());
    std::printf("%08x\n", digest(out, parts * part));
    SHOW(cudaFreeHost(in));
}

void stream_order() {
    std::uint32_t* pinned = nullptr;
    std::uint32_t* block = nullptr;
    cudaStream_t first = nullptr;
    cudaStream_t second = nullptr;
    cudaEvent_t done = nullptr;
    cudaMallocHost(&pinned, 8);
    cudaMalloc(&block, 8);
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming | cudaEventBlockingSync);

    // Down to the host and up again, ordered by the streams alone.
    pinned[0] = pinned[1] = 0;
    dawdle<<<1, 1, 0, first>>>(20'000'000);
    cudaMemsetAsync(block, 1, 4, first);
    cudaMemcpyAsync(pinned, block, 4, cudaMemcpyDeviceToHost, first);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
    cudaMemcpyAsync(block + 1, pinned, 4, cudaMemcpyHostToDevice, second);
    scale<std::uint32_t, 2><<<1, 1, 0, second>>>(block + 1, 1);
    cudaMemcpyAsync(pinned + 1, block + 1, 4, cudaMemcpyDeviceToHost, second);
    while (cudaStreamQuery(second) == cudaErrorNotReady) {
    }
    std::printf("%08x %08x\n", pinned[0], pinned[1]);
    SHOW(cudaEventQuery(done));

    dawdle<<<1, 1, 0, first>>>(2'000'000'000);
    cudaEventRecord(done, first);
    SHOW(cudaEventQuery(done));
    SHOW(cudaStreamQuery(first));
    SHOW(cudaEventSynchronize(done));
    SHOW(cudaEventDestroy(done));
}

void threads() {
    std::uint32_t results[4] = {};
    std::vector<std::thread> workers;
    for (std::uint32_t& result : results) {
        workers.emplace_back([&result, seed = static_cast<std::uint32_t>(workers.size() + 1)] {
            std::uint32_t* block = nullptr;
            cudaMalloc(&block, 4);
            cudaMemcpy(block, &seed, 4, cudaMemcpyHostToDevice);
            for (int i = 0; i < 10; ++i) {
                scale<std::uint32_t, 2><<<1, 1>>>(block, 1);
            }
            cudaMemcpy(&result, block, 4, cudaMemcpyDeviceToHost);
            cudaSetDevice(99);
        });
    }
    for (std::thread& worker : workers) {
        worker.join();
    }
    std::printf("%u %u %u %u\n", results[0], results[1], results[2], results[3]);
    SHOW(cudaGetLastError());
}

int main(int argc, char** argv) {
    return play(argc, argv,
                {{"device", device},
                 {"signatures", signatures},
                 {"output-order", output_order},
                 {"variables", variables},
                 {"copy-sizes", copy_sizes},
                 {"pipeline", pipeline},
                 {"stream-order", stream_order},
                 {"threads", threads}});
}
