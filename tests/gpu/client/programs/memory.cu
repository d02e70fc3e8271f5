// Managed, mapped, registered, pitched and stream-ordered memory.

#include "observe.cuh"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <vector>

struct Link {
    int value;
    Link* next;
};

__managed__ int total = 5;
__managed__ int table[3000];

__global__ void add(int* values, size_t count, int amount) {
    for (size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        values[i] += amount;
    }
}

__global__ void double_list(Link* link) {
    for (; link != nullptr; link = link->next) {
        link->value *= 2;
    }
}

__global__ void add_up_table() {
    atomicAdd(&total, table[threadIdx.x * 10]);
}

long long sum(const int* values, size_t count) {
    long long result = 0;
    for (size_t i = 0; i < count; ++i) {
        result += values[i] * static_cast<long long>(i % 7 + 1);
    }
    return result;
}

void managed() {
    constexpr size_t count = 5'000'001;
    int* values = nullptr;
    SHOW(cudaMallocManaged(&values, count * sizeof(int)));
    std::iota(values, values + count, 0);
    for (int round = 0; round < 3; ++round) {
        values[round * 1'000'000] = -round;
        add<<<32, 128>>>(values, count / (round + 1), 1);
        add<<<32, 128>>>(values, 10, 1);
        cudaDeviceSynchronize();
        std::printf("%lld\n", sum(values, count));
    }

    Link* head = nullptr;
    for (int i = 1; i <= 100; ++i) {
        Link* link = nullptr;
        cudaMallocManaged(&link, sizeof(Link));
        *link = {i, head};
        head = link;
    }
    double_list<<<1, 1>>>(head);
    cudaStreamSynchronize(nullptr);
    std::printf("%d %d\n", head->value, head->next->next->value);

    int ends[2] = {};
    const int sent[2] = {70, 80};
    if (pipe(ends) == 0 && write(ends[1], sent, sizeof sent) > 0 && read(ends[0], values, sizeof sent) > 0) {
        add<<<1, 2>>>(values, 2, 1);
        cudaDeviceSynchronize();
        std::printf("read into it: %d %d\n", values[0], values[1]);
    }
    SHOW(cudaFree(values));
    SHOW(cudaFree(values));
    SHOW(cudaDeviceReset());
}

void managed_copies() {
    int* values = nullptr;
    int* other = nullptr;
    int* block = nullptr;
    int host[4] = {1, 2, 3, 4};
    cudaMallocManaged(&values, sizeof host);
    cudaMallocManaged(&other, sizeof host);
    cudaMalloc(&block, sizeof host);
    SHOW(cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice));
    add<<<1, 4>>>(values, 4, 10);
    SHOW(cudaMemcpy(block, values, sizeof host, cudaMemcpyDeviceToDevice));
    add<<<1, 4>>>(block, 4, 100);
    SHOW(cudaMemcpy(other, block, sizeof host, cudaMemcpyDefault));
    SHOW(cudaMemset(values, 0, 2 * sizeof(int)));
    SHOW(cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost));
    std::printf("%d %d %d %d\n", host[1], host[2], values[3], other[0]);

    const cudaMemLocation device{cudaMemLocationTypeDevice, 0};
    SHOW(cudaMemAdvise(values, sizeof host, cudaMemAdviseSetReadMostly, device));
    SHOW(cudaMemPrefetchAsync(values, sizeof host, device, 0));
    SHOW(cudaMemPrefetchAsync(values, sizeof host, {cudaMemLocationTypeHost, 0}, 0));
    SHOW(cudaMemPrefetchAsync(block, sizeof host, device, 0));
    SHOW(cudaStreamAttachMemAsync(nullptr, values, 0, cudaMemAttachHost));
    SHOW(cudaFreeHost(other));
    SHOW(cudaMallocManaged(&other, 4, 0));
    SHOW(cudaMallocManaged(&other, 0));
}

void managed_variables() {
    std::printf("as initialised: %d\n", total);
    std::iota(table, table + 3000, 0);
    add_up_table<<<1, 256>>>();
    add<<<1, 32>>>(table + 2000, 1000, 1);
    SHOW(cudaDeviceSynchronize());
    std::printf("%d %lld\n", total, sum(table, 3000));
}

void mapped() {
    int* mapped = nullptr;
    int* pinned = nullptr;
    int* on_device = nullptr;
    unsigned flags = 0;
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost));
    SHOW(cudaHostAlloc(&mapped, 4000, cudaHostAllocMapped));
    SHOW(cudaMallocHost(&pinned, 4 << 20));
    SHOW(cudaHostGetDevicePointer(&on_device, mapped, 0));
    SHOW(cudaHostGetFlags(&flags, mapped));
    std::iota(mapped, mapped + 1000, 0);
    std::iota(pinned, pinned + (1 << 20), 0);
    add<<<1, 64>>>(on_device, 1000, 3);
    add<<<8, 64>>>(pinned, 1 << 20, 4);
    cudaDeviceSynchronize();
    std::printf("%d %u %lld %lld\n", on_device == mapped, flags, sum(mapped, 1000), sum(pinned, 1 << 20));

    int* block = nullptr;
    cudaMalloc(&block, 4000);
    add<<<1, 64>>>(mapped, 1000, 1);
    cudaMemcpyAsync(block, mapped, 4000, cudaMemcpyHostToDevice);
    cudaMemcpyAsync(pinned, block, 4000, cudaMemcpyDeviceToHost);
    add<<<1, 64>>>(pinned, 1000, 1);
    cudaDeviceSynchronize();
    std::printf("%lld\n", sum(pinned, 1000));
    SHOW(cudaFree(mapped));
    SHOW(cudaFreeHost(mapped));
    SHOW(cudaHostGetDevicePointer(&on_device, &flags, 0));
}

void registered() {
    std::vector<int> host(100'001, 2);
    int* on_device = nullptr;
    SHOW(cudaHostRegister(host.data(), host.size() * sizeof(int), cudaHostRegisterMapped));
    SHOW(cudaHostRegister(host.data(), 4096, cudaHostRegisterDefault));
    SHOW(cudaHostGetDevicePointer(&on_device, host.data() + 1, 0));
    add<<<4, 64>>>(on_device, host.size() - 1, 5);
    cudaDeviceSynchronize();
    std::printf("%lld\n", sum(host.data(), host.size()));
    SHOW(cudaHostUnregister(host.data()));
    SHOW(cudaHostUnregister(host.data()));
}

void pointer_attributes() {
    int plain = 0;
    char* pointers[4] = {reinterpret_cast<char*>(&plain)};
    cudaMallocHost(&pointers[1], 64);
    cudaMalloc(&pointers[2], 64);
    cudaMallocManaged(&pointers[3], 64);
    for (char* pointer : pointers) {
        cudaPointerAttributes found{};
        SHOW(cudaPointerGetAttributes(&found, pointer + 1));
        std::printf("%d %d %d %d\n", found.type, found.device, found.devicePointer == pointer + 1,
                    found.hostPointer == pointer + 1);
    }
    SHOW(cudaPointerGetAttributes(nullptr, &plain));
}

void pitched() {
    constexpr size_t width = 1001;
    constexpr size_t height = 2500;
    constexpr size_t row = width * sizeof(int);
    std::vector<int> host(width * height);
    std::iota(host.begin(), host.end(), 0);
    int* first = nullptr;
    int* second = nullptr;
    size_t pitch = 0;
    SHOW(cudaMallocPitch(&first, &pitch, row, height));
    SHOW(cudaMallocPitch(&second, &pitch, row, height));
    SHOW(cudaMemcpy2D(first, pitch, host.data(), row, row, height, cudaMemcpyHostToDevice));
    SHOW(cudaMemset2D(first + 1, pitch, 0, 40, 100));
    SHOW(cudaMemcpy2DAsync(second, pitch, first, pitch, row, height, cudaMemcpyDeviceToDevice));
    host.assign(host.size(), 1);
    SHOW(cudaMemcpy2D(host.data(), row, second, pitch, row - 8, height, cudaMemcpyDeviceToHost));
    std::printf("%zu %lld\n", pitch, sum(host.data(), host.size()));
    SHOW(cudaMemcpy2D(first, 8, host.data(), row, row, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(first, pitch, host.data(), row, row, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemset2D(first, 8, 0, row, 2));

    const cudaExtent extent = make_cudaExtent(10 * sizeof(int), 6, 4);
    cudaMemcpy3DParms copy{};
    std::iota(host.begin(), host.end(), 0);
    SHOW(cudaMalloc3D(&copy.dstPtr, extent));
    SHOW(cudaMemset3D(copy.dstPtr, 0, extent));
    copy.srcPtr = make_cudaPitchedPtr(host.data(), 20 * sizeof(int), 20, 8);
    copy.srcPos = make_cudaPos(sizeof(int), 1, 1);
    copy.dstPos = make_cudaPos(0, 2, 1);
    copy.extent = make_cudaExtent(9 * sizeof(int), 4, 3);
    copy.kind = cudaMemcpyDefault;
    SHOW(cudaMemcpy3D(&copy));
    copy = {.srcPtr = copy.dstPtr,
            .dstPtr = make_cudaPitchedPtr(host.data(), extent.width, 10, 6),
            .extent = extent,
            .kind = cudaMemcpyDeviceToHost};
    SHOW(cudaMemcpy3D(&copy));
    std::printf("%lld\n", sum(host.data(), 240));
    SHOW(cudaMemcpy3D(nullptr));
}

void stream_ordered() {
    cudaStream_t stream = nullptr;
    cudaMemPool_t pool = nullptr;
    std::uint64_t threshold = 1 << 30;
    int results[20] = {};
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    for (int i = 0; i < 20; ++i) {
        int* block = nullptr;
        cudaMallocAsync(&block, (i % 3 + 1) << 22, stream);
        cudaMemsetAsync(block, 0, sizeof(int), stream);
        add<<<1, 1, 0, stream>>>(block, 1, i);
        cudaMemcpyAsync(&results[i], block, sizeof(int), cudaMemcpyDeviceToHost, stream);
        cudaFreeAsync(block, stream);
    }
    SHOW(cudaStreamSynchronize(stream));
    std::uint64_t used = 1;
    SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    std::printf("%lld %d %d\n", sum(results, 20), static_cast<int>(used), static_cast<int>(threshold));
    int* block = nullptr;
    SHOW(cudaMallocFromPoolAsync(&block, 4, pool, stream));
    SHOW(cudaFree(block));
    SHOW(cudaFreeAsync(results, stream));
    SHOW(cudaMemPoolTrimTo(pool, 0));
    SHOW(cudaMemPoolDestroy(pool));
}

int main(int argc, char** argv) {
    return play(argc, argv,
                {{"managed", managed},
                 {"managed-copies", managed_copies},
                 {"managed-variables", managed_variables},
                 {"mapped", mapped},
                 {"registered", registered},
                 {"pointer-attributes", pointer_attributes},
                 {"pitched", pitched},
                 {"stream-ordered", stream_ordered}});
}
