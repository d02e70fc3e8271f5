// Mistakes, and the error that each gives at which call.

#include "observe.cuh"

#include <cassert>

__device__ int variable[4];
__constant__ float constant[4];
int host_variable[4];

__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void store(int* target) {
    *target = 1;
}
__global__ void insist(int value) {
    assert(value == 0);
}
__global__ void tiled(int* out) {
    __shared__ int tile[1024];
    tile[threadIdx.x] = 1;
    __syncthreads();
    *out = tile[0];
}

int* const wild = reinterpret_cast<int*>(0x1000);

void devices() {
    int value = -1;
    cudaDeviceProp properties;
    SHOW(cudaSetDevice(0));
    SHOW(cudaSetDevice(99));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaGetDevice(nullptr));
    SHOW(cudaGetDeviceCount(nullptr));
    SHOW(cudaGetDeviceProperties(&properties, 99));
    SHOW(cudaGetDeviceProperties(nullptr, 0));
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
    SHOW(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(0), 0));
    cudaSetDevice(99);
    cudaSetDevice(0);
    std::printf("an error outlasts a success: %s\n", cudaGetErrorName(cudaPeekAtLastError()));
    std::printf("until it is fetched: %s", cudaGetErrorName(cudaGetLastError()));
    std::printf(" %s\n", cudaGetErrorName(cudaGetLastError()));
}

void allocation() {
    char* block = nullptr;
    char* pinned = nullptr;
    char stack[16];
    SHOW(cudaMalloc(&block, size_t{1} << 50));
    SHOW(cudaMalloc(&block, size_t{900} << 30));
    SHOW(cudaMalloc(&block, ~size_t{0}));
    SHOW(cudaMalloc(static_cast<void**>(nullptr), 16));
    SHOW(cudaMalloc(&block, 0));
    std::printf("an empty block is null: %d\n", block == nullptr);
    SHOW(cudaMalloc(&block, 1000));
    SHOW(cudaMallocHost(&pinned, 1000));
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(stack));
    SHOW(cudaFree(block + 8));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(block));
    SHOW(cudaFreeHost(stack));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaFree(block));
    SHOW(cudaFree(block));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaHostAlloc(&pinned, 16, 0x100));
    SHOW(cudaMallocHost(&pinned, 0));
}

void copies() {
    static char host[4096];
    static char other[4096];
    char* device = nullptr;
    char* second = nullptr;
    char* pinned = nullptr;
    char* freed = nullptr;
    cudaMalloc(&device, 1000);
    cudaMalloc(&second, 2000);
    cudaMalloc(&freed, 1000);
    cudaFree(freed);
    cudaMallocHost(&pinned, 1000);
    const struct {
        const char* name;
        char* to;
        char* from;
    } places[] = {{"pageable", host, other}, {"pinned", pinned, pinned + 500}, {"device", device, second}};
    for (const auto& to : places) {
        for (const auto& from : places) {
            std::printf("%s to %s, by kind:", from.name, to.name);
            for (int kind = cudaMemcpyHostToHost; kind <= cudaMemcpyDefault; ++kind) {
                std::printf(" %d", cudaMemcpy(to.to, from.from, 100, static_cast<cudaMemcpyKind>(kind)));
            }
            std::printf("\n");
        }
    }
    cudaGetLastError();
    SHOW(cudaMemcpy(device, host, 100, static_cast<cudaMemcpyKind>(7)));
    SHOW(cudaMemcpy(device, host, 1001, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, device + 999, 2, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(pinned, second, 1001, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, second, 1001, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(freed, host, 100, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, host, 100, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, nullptr, 100, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, device, 100, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(&device, host, 8, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(device, 0, 1001));
    SHOW(cudaMemset(host, 0, 100));
    SHOW(cudaMemset(pinned, 0, 100));
    SHOW(cudaMemset(nullptr, 0, 100));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaDeviceSynchronize());
}

void symbols() {
    int host[8] = {};
    void* address = nullptr;
    SHOW(cudaMemcpyToSymbol(variable, host, 16));
    SHOW(cudaMemcpyToSymbol(variable, host, 17));
    SHOW(cudaMemcpyToSymbol(constant, host, 16, 4));
    SHOW(cudaMemcpyToSymbol(constant, host, 0, 99));
    SHOW(cudaMemcpyToSymbol(host_variable, host, 16));
    SHOW(cudaMemcpyToSymbol("variable", host, 4));
    SHOW(cudaMemcpyToSymbol(variable, host, 16, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyFromSymbol(host, variable, 32));
    SHOW(cudaMemcpyFromSymbol(host, variable, 16, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(variable, host, 16, cudaMemcpyHostToDevice));
    SHOW(cudaGetSymbolAddress(&address, host_variable));
    SHOW(cudaGetSymbolAddress(&address, variable));
    SHOW(cudaFree(address));
}

void launches() {
    int* out = nullptr;
    cudaMalloc(&out, sizeof(int));
    SHOW_LAUNCH(nothing<<<1, 1024>>>());
    SHOW_LAUNCH(nothing<<<1, 1025>>>());
    SHOW_LAUNCH(nothing<<<1, dim3(64, 32)>>>());
    SHOW_LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    SHOW_LAUNCH(nothing<<<0, 1>>>());
    SHOW_LAUNCH(nothing<<<1, 0>>>());
    SHOW_LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
    SHOW_LAUNCH(nothing<<<0x80000000U, 1>>>());
    SHOW_LAUNCH(nothing<<<1, 1, 48 * 1024>>>());
    SHOW_LAUNCH(nothing<<<1, 1, 48 * 1024 + 1>>>());
    SHOW_LAUNCH(tiled<<<1, 1, 44 * 1024>>>(out));
    SHOW_LAUNCH(tiled<<<1, 1, 44 * 1024 + 1>>>(out));
    SHOW_LAUNCH(bounded<<<1, 64>>>());
    SHOW_LAUNCH(bounded<<<1, 65>>>());
    SHOW(cudaLaunchKernel(reinterpret_cast<void*>(devices), 1, 1, nullptr));
    SHOW(cudaLaunchKernel(static_cast<void*>(nullptr), 1, 1, nullptr));
    SHOW(cudaDeviceSynchronize());
}

void handles() {
    cudaStream_t stream = nullptr;
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    cudaEvent_t untimed = nullptr;
    float elapsed = 0;
    SHOW(cudaStreamCreate(nullptr));
    SHOW(cudaStreamCreateWithFlags(&stream, 0x10));
    SHOW(cudaStreamDestroy(nullptr));
    SHOW(cudaEventCreateWithFlags(&start, 0x10));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventSynchronize(nullptr));
    SHOW(cudaEventDestroy(nullptr));
    SHOW(cudaStreamWaitEvent(nullptr, nullptr));
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    SHOW(cudaStreamWaitEvent(nullptr, start, 0x10));
    SHOW(cudaStreamWaitEvent(nullptr, start));
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaEventElapsedTime(&elapsed, start, stop));
    cudaEventRecord(start);
    cudaEventRecord(untimed);
    cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&elapsed, start, stop));
    SHOW(cudaEventElapsedTime(&elapsed, start, untimed));
    SHOW(cudaEventElapsedTime(nullptr, start, start));
    SHOW(cudaEventElapsedTime(&elapsed, start, start));
}

void fault_lasts() {
    int* block = nullptr;
    int* pinned = nullptr;
    int host = 0;
    cudaDeviceProp properties;
    cudaStream_t stream = nullptr;
    cudaEvent_t event = nullptr;
    cudaMalloc(&block, sizeof(int));
    cudaEventCreate(&event);
    SHOW_LAUNCH(store<<<1, 1>>>(wild));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW_LAUNCH(store<<<1, 1>>>(block));
    SHOW(cudaMemcpy(&host, block, sizeof host, cudaMemcpyDeviceToHost));
    SHOW(cudaMemset(block, 0, sizeof(int)));
    SHOW(cudaMalloc(&pinned, 4));
    SHOW(cudaMallocHost(&pinned, 4));
    SHOW(cudaStreamCreate(&stream));
    SHOW(cudaEventRecord(event));
    SHOW(cudaEventDestroy(event));
    SHOW(cudaFree(block));
    SHOW(cudaFree(nullptr));
    SHOW(cudaGetDevice(&host));
    SHOW(cudaGetDeviceCount(&host));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaSetDevice(0));
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&block, 4));
    SHOW(cudaDeviceSynchronize());
}

template <class Call>
void after_fault(const Call& call) {
    int* block = nullptr;
    cudaMalloc(&block, 4 << 20);
    store<<<1, 1>>>(wild);
    call(block);
}

static int large[1 << 20];

int main(int argc, char** argv) {
    return play(
        argc, argv,
        {{"devices", devices},
         {"allocation", allocation},
         {"copies", copies},
         {"symbols", symbols},
         {"launches", launches},
         {"handles", handles},
         {"fault-lasts", fault_lasts},
         {"fault-at-download",
          [] { after_fault([](int* block) { SHOW(cudaMemcpy(large, block, 4, cudaMemcpyDeviceToHost)); }); }},
         {"fault-at-upload",
          [] {
              after_fault(
                  [](int* block) { SHOW(cudaMemcpy(block, large, sizeof large, cudaMemcpyHostToDevice)); });
          }},
         {"fault-at-free", [] { after_fault([](int* block) { SHOW(cudaFree(block)); }); }},
         {"fault-at-reset", [] { after_fault([](int*) { SHOW(cudaDeviceReset()); }); }},
         {"overrun",
          [] {
              int* block = nullptr;
              cudaMalloc(&block, 1000);
              store<<<1, 1>>>(block + 300);
              SHOW(cudaDeviceSynchronize());
              store<<<1, 1>>>(block + (size_t{1} << 34));
              SHOW(cudaDeviceSynchronize());
          }},
         {"assertion", [] {
              insist<<<1, 1>>>(1);
              SHOW(cudaDeviceSynchronize());
              SHOW(cudaDeviceSynchronize());
          }}});
}
