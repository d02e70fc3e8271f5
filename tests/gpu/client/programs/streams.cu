// Host functions, host threads, per-thread streams and the attributes of streams.

#include "observe.cuh"

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

// What --default-stream per-thread calls in place of the plain names.
extern "C" cudaError_t cudaMemcpy_ptds(void*, const void*, size_t, cudaMemcpyKind);
extern "C" cudaError_t cudaStreamGetId_ptsz(cudaStream_t, unsigned long long*);

__global__ void triple(int* value) {
    *value *= 3;
}

__global__ void dawdle(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

void host_functions() {
    static std::atomic<bool> may_go_on = false;
    int* pinned = nullptr;
    int* block = nullptr;
    cudaStream_t stream = nullptr;
    cudaMallocHost(&pinned, sizeof(int));
    cudaMalloc(&block, sizeof(int));
    cudaStreamCreate(&stream);
    *pinned = 1;
    for (int round = 0; round < 3; ++round) {
        cudaMemcpyAsync(block, pinned, sizeof(int), cudaMemcpyHostToDevice, stream);
        triple<<<1, 1, 0, stream>>>(block);
        cudaMemcpyAsync(pinned, block, sizeof(int), cudaMemcpyDeviceToHost, stream);
        cudaLaunchHostFunc(stream, [](void* value) { ++*static_cast<int*>(value); }, pinned);
    }
    SHOW(cudaStreamSynchronize(stream));
    std::printf("%d\n", *pinned);

    const auto callback = [](cudaStream_t, cudaError_t status, void*) {
        while (!may_go_on) {
            std::this_thread::yield();
        }
        std::printf("called back with %s\n", cudaGetErrorName(status));
    };
    SHOW(cudaStreamAddCallback(stream, callback, nullptr, 0));
    SHOW(cudaStreamQuery(stream));
    may_go_on = true;
    cudaDeviceSynchronize();
    SHOW(cudaStreamAddCallback(stream, callback, nullptr, 1));
    SHOW(cudaLaunchHostFunc(stream, nullptr, nullptr));
}

void waiting_thread() {
    cudaStream_t slow = nullptr;
    cudaEvent_t done = nullptr;
    cudaStreamCreateWithFlags(&slow, cudaStreamNonBlocking);
    cudaEventCreate(&done);
    std::atomic<bool> is_queued = false;
    std::thread other([&] {
        while (!is_queued) {
            std::this_thread::yield();
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        SHOW(cudaEventQuery(done));
    });
    dawdle<<<1, 1, 0, slow>>>(1'000'000'000);
    cudaEventRecord(done, slow);
    is_queued = true;
    cudaStreamSynchronize(slow);
    other.join();
    SHOW(cudaEventQuery(done));
}

void per_thread() {
    int results[3] = {1, 2, 3};
    unsigned long long ids[3][2] = {};
    std::atomic<int> ended = 0;
    std::vector<std::thread> threads;
    for (int index = 0; index < 3; ++index) {
        threads.emplace_back([&, index] {
            int* block = nullptr;
            cudaMalloc(&block, sizeof(int));
            cudaMemcpy_ptds(block, &results[index], sizeof(int), cudaMemcpyHostToDevice);
            triple<<<1, 1, 0, cudaStreamPerThread>>>(block);
            cudaMemcpy_ptds(&results[index], block, sizeof(int), cudaMemcpyDeviceToHost);
            cudaStreamGetId(cudaStreamPerThread, &ids[index][0]);
            cudaStreamGetId_ptsz(nullptr, &ids[index][1]);
            for (++ended; ended < 3;) {
                std::this_thread::yield();
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    std::printf("%d %d %d; %d %d\n", results[0], results[1], results[2], ids[0][0] == ids[0][1],
                ids[0][0] != ids[1][0]);
    SHOW(cudaStreamSynchronize(cudaStreamPerThread));
}

void stream_attributes() {
    cudaStream_t stream = nullptr;
    int least = 1;
    int greatest = 1;
    int priority = 1;
    unsigned flags = 0;
    SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest));
    SHOW(cudaStreamGetPriority(stream, &priority));
    SHOW(cudaStreamGetFlags(stream, &flags));
    std::printf("%d %d %u\n", greatest <= least, priority == greatest, flags);
    SHOW(cudaStreamGetFlags(stream, nullptr));
}

int main(int argc, char** argv) {
    return play(argc, argv,
                {{"host-functions", host_functions},
                 {"waiting-thread", waiting_thread},
                 {"per-thread", per_thread},
                 {"stream-attributes", stream_attributes}});
}
