// A program for two devices. Each scenario prints the lines whose expectation fails, and then "done".

#include "../programs/observe.cuh"

#ifdef WITH_CUBLAS
#include <cublas_v2.h>
#endif

#include <algorithm>
#include <numeric>
#include <thread>
#include <vector>

#define EXPECT(...) ((__VA_ARGS__) ? 0 : std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__))
#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)
#define REFUSED(error, ...) (EXPECT((__VA_ARGS__) == error), cudaGetLastError())

constexpr int count = 1000;
constexpr size_t bytes = count * sizeof(int);

__device__ int setting = 1;

__global__ void add(int* numbers, int amount) {
    for (int index = threadIdx.x; index < count; index += blockDim.x) {
        numbers[index] += amount * setting;
    }
}

__global__ void fail() {
    __trap();
}

/// Leaves that device current.
int* zeros_on(int device, size_t size = bytes) {
    int* numbers = nullptr;
    OK(cudaSetDevice(device));
    OK(cudaMalloc(&numbers, size));
    OK(cudaMemset(numbers, 0, size));
    return numbers;
}

bool all_are(const int* numbers, int value) {
    std::vector<int> seen(count, -1);
    OK(cudaMemcpy(seen.data(), numbers, bytes, cudaMemcpyDeviceToHost));
    return std::count(seen.begin(), seen.end(), value) == count;
}

int current() {
    int device = -1;
    OK(cudaGetDevice(&device));
    return device;
}

void choice() {
    OK(cudaSetDevice(1));
    int number = -1;
    OK(cudaGetDeviceCount(&number));
    EXPECT(number == 2 && current() == 1);
    REFUSED(cudaErrorInvalidDevice, cudaSetDevice(2));
    REFUSED(cudaErrorInvalidDevice, cudaSetDevice(-1));
    EXPECT(current() == 1);
    std::thread([] { EXPECT(current() == 0); }).join();

    cudaDeviceProp properties{};
    OK(cudaGetDeviceProperties(&properties, 1));
    EXPECT(properties.warpSize == 32);
    REFUSED(cudaErrorInvalidDevice, cudaGetDeviceProperties(&properties, 2));
    OK(cudaDeviceCanAccessPeer(&number, 0, 1));
    EXPECT(number == 0);
    REFUSED(cudaErrorPeerAccessUnsupported, cudaDeviceEnablePeerAccess(0, 0));
    REFUSED(cudaErrorInvalidDevice, cudaDeviceEnablePeerAccess(1, 0));
}

void memory() {
    int* first = zeros_on(0);
    int* second = zeros_on(1);
    const int ten = 10;
    OK(cudaMemcpyToSymbol(setting, &ten, sizeof ten));
    add<<<1, 32>>>(second, 2);
    OK(cudaSetDevice(0));
    add<<<1, 32>>>(first, 3);
    EXPECT(all_are(first, 3) && all_are(second, 20));

    cudaPointerAttributes attributes{};
    OK(cudaPointerGetAttributes(&attributes, second));
    EXPECT(attributes.type == cudaMemoryTypeDevice && attributes.device == 1);
    OK(cudaMemset(second, 0, bytes));
    EXPECT(all_are(second, 0));
    OK(cudaFree(second));
    REFUSED(cudaErrorInvalidValue, cudaFree(second));

    std::vector<int> registered(count);
    OK(cudaHostRegister(registered.data(), bytes, cudaHostRegisterPortable));
    zeros_on(1);
    OK(cudaHostUnregister(registered.data()));
    OK(cudaDeviceReset());
    EXPECT(all_are(first, 3) && all_are(zeros_on(1), 0));
}

void copies() {
    int* first = zeros_on(0);
    add<<<1, 32>>>(first, 1);
    int* second = zeros_on(1);
    OK(cudaMemcpyPeer(second, 1, first, 0, bytes));
    add<<<1, 32>>>(second, 1);
    OK(cudaMemcpy(first, second, bytes, cudaMemcpyDefault));
    EXPECT(all_are(first, 2));
    REFUSED(cudaErrorInvalidDevice, cudaMemcpyPeer(second, 2, first, 0, bytes));
    REFUSED(cudaErrorInvalidValue, cudaMemcpyPeer(second, 1, first, 0, bytes + 1));

    // The first of every ten.
    OK(cudaMemset(second, 0, bytes));
    OK(cudaMemcpy2D(second, 40, first, 4, 4, count / 10, cudaMemcpyDeviceToDevice));
    std::vector<int> seen(count);
    OK(cudaMemcpy(seen.data(), second, bytes, cudaMemcpyDefault));
    EXPECT(seen[990] == 2 && std::accumulate(seen.begin(), seen.end(), 0) == count / 5);

    // More than goes through the host in one piece.
    std::vector<int> sent((17 << 18) + 3);
    std::iota(sent.begin(), sent.end(), 0);
    const size_t size = sent.size() * sizeof(int);
    first = zeros_on(0, size);
    second = zeros_on(1, size);
    seen.resize(sent.size());
    OK(cudaMemcpy(first, sent.data(), size, cudaMemcpyHostToDevice));
    OK(cudaMemcpyPeerAsync(second, 1, first, 0, size));
    OK(cudaMemcpy(seen.data(), second, size, cudaMemcpyDeviceToHost));
    EXPECT(seen == sent);
}

void streams() {
    int* pinned = nullptr;
    OK(cudaMallocHost(&pinned, bytes));
    int* numbers[2];
    cudaStream_t streams[2];
    cudaEvent_t starts[2];
    cudaEvent_t ends[2];
    for (int device = 0; device < 2; ++device) {
        numbers[device] = zeros_on(device);
        OK(cudaDeviceSynchronize());
        OK(cudaStreamCreateWithFlags(&streams[device], cudaStreamNonBlocking));
        OK(cudaEventCreate(&starts[device]));
        OK(cudaEventCreate(&ends[device]));
        OK(cudaEventRecord(starts[device], streams[device]));
    }
    add<<<1, 32, 0, streams[0]>>>(numbers[0], 1);
    REFUSED(cudaErrorInvalidResourceHandle, cudaPeekAtLastError());
    REFUSED(cudaErrorInvalidResourceHandle, cudaEventRecord(ends[0], streams[1]));

    // Device 0's result reaches device 1 by way of the host, in the order that an event gives.
    OK(cudaSetDevice(0));
    for (int round = 0; round < 50; ++round) {
        add<<<1, 32, 0, streams[0]>>>(numbers[0], 1);
    }
    OK(cudaMemcpyAsync(pinned, numbers[0], bytes, cudaMemcpyDeviceToHost, streams[0]));
    OK(cudaEventRecord(ends[0], streams[0]));
    OK(cudaStreamWaitEvent(streams[1], ends[0]));
    OK(cudaMemcpyAsync(numbers[1], pinned, bytes, cudaMemcpyHostToDevice, streams[1]));
    OK(cudaSetDevice(1));
    add<<<1, 32, 0, streams[1]>>>(numbers[1], 7);
    OK(cudaMemcpyAsync(pinned, numbers[1], bytes, cudaMemcpyDeviceToHost, streams[1]));
    OK(cudaLaunchHostFunc(streams[1], [](void* first) { ++*static_cast<int*>(first); }, pinned));
    OK(cudaEventRecord(ends[1], streams[1]));
    OK(cudaSetDevice(0));
    OK(cudaStreamSynchronize(streams[1]));
    EXPECT(pinned[0] == 58 && pinned[count - 1] == 57);

    float milliseconds = -1;
    OK(cudaEventElapsedTime(&milliseconds, starts[1], ends[1]));
    EXPECT(milliseconds > 0);
    REFUSED(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, starts[0], ends[1]));
    OK(cudaEventDestroy(ends[1]));
    OK(cudaStreamDestroy(streams[1]));
    OK(cudaSetDevice(1));
    OK(cudaFreeHost(pinned));
}

void graphs() {
    int* numbers = zeros_on(1);
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add<<<1, 32, 0, stream>>>(numbers, 4);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaSetDevice(0));
    OK(cudaGraphInstantiate(&instance, graph, 0));
    OK(cudaGraphLaunch(instance, stream));
    OK(cudaGraphLaunch(instance, stream));
    EXPECT(all_are(numbers, 8));
    OK(cudaGraphDestroy(graph));
}

// Two threads, whose first calls race, each copy from the other's device all the time.
void threads() {
    const auto work = [](int device) {
        int* theirs = zeros_on(1 - device);
        int* own = zeros_on(device);
        for (int round = 0; round < 20; ++round) {
            OK(cudaMemcpyPeer(own, device, theirs, 1 - device, bytes));
            add<<<1, 32>>>(own, device + 1);
            OK(cudaMemcpyPeer(theirs, 1 - device, own, device, bytes));
        }
        EXPECT(all_are(theirs, 20 * (device + 1)));
    };
    std::thread other(work, 1);
    work(0);
    other.join();
}

void managed() {
    int* numbers = nullptr;
    OK(cudaSetDevice(1));
    OK(cudaMallocManaged(&numbers, bytes));
    std::fill_n(numbers, count, 5);
    add<<<1, 32>>>(numbers, 1);
    OK(cudaDeviceSynchronize());
    EXPECT(numbers[count - 1] == 6);
    int* copy = zeros_on(0);
    OK(cudaMemcpy(copy, numbers, bytes, cudaMemcpyDefault));
    EXPECT(all_are(copy, 6));
    add<<<1, 32>>>(numbers, 1);
    REFUSED(cudaErrorNotSupported, cudaPeekAtLastError());
    OK(cudaFree(numbers));
}

void library() {
#ifdef WITH_CUBLAS
    cublasHandle_t handles[2];
    float* vectors[2];
    for (int device = 0; device < 2; ++device) {
        vectors[device] = reinterpret_cast<float*>(zeros_on(device));
        EXPECT(cublasCreate(&handles[device]) == CUBLAS_STATUS_SUCCESS);
        const float values[] = {3, 4.0F + device};
        OK(cudaMemcpy(vectors[device], values, sizeof values, cudaMemcpyHostToDevice));
    }
    for (int device = 0; device < 2; ++device) {
        float dot = 0;
        cublasSdot(handles[device], 2, vectors[device], 1, vectors[device], 1, &dot);
        EXPECT(dot == (device == 0 ? 25 : 34));
        EXPECT(cublasDestroy(handles[device]) == CUBLAS_STATUS_SUCCESS && current() == 1);
    }
#endif
}

void fault() {
    int* numbers = zeros_on(0);
    OK(cudaSetDevice(1));
    fail<<<1, 1>>>();
    EXPECT(cudaDeviceSynchronize() != cudaSuccess);
    OK(cudaSetDevice(0));
    add<<<1, 32>>>(numbers, 1);
    EXPECT(all_are(numbers, 1));
}

/// Holds its devices until its input ends, and then uses the second.
void hold() {
    int* numbers = zeros_on(1);
    std::puts("holding");
    std::fflush(stdout);
    std::getchar();
    EXPECT(all_are(numbers, 0));
}

int main(int argc, char** argv) {
    const int status = play(argc, argv,
                            {{"choice", choice},
                             {"memory", memory},
                             {"copies", copies},
                             {"streams", streams},
                             {"graphs", graphs},
                             {"threads", threads},
                             {"managed", managed},
                             {"library", library},
                             {"fault", fault},
                             {"hold", hold}});
    std::puts("done");
    return status;
}
