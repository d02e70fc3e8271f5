// These programs check themselves, and are as valid for nvcc and a GPU as for the CPU device. Each prints
// what its .out file holds, and exits with 0.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

inline int failures = 0;

#define CHECK(condition)                                                                                     \
    ((condition) ? 0 : (++failures, std::printf("FAILED line %d: %s\n", __LINE__, #condition)))

static __device__ int failed_line;

/// CHECK, for kernels.
#define EXPECT(condition) ((condition) ? 0 : atomicCAS(&failed_line, 0, __LINE__))

/// Waits for the kernels of one topic, and reports on them.
static void finish(const char* topic) {
    int line = 0;
    const int none = 0;
    cudaError_t status = cudaGetLastError();
    status = status != cudaSuccess ? status : cudaMemcpyFromSymbol(&line, failed_line, sizeof line);
    if (status != cudaSuccess) {
        std::printf("FAILED %s: %s\n", topic, cudaGetErrorName(status));
        std::exit(1);
    }
    if (line != 0) {
        ++failures;
        std::printf("FAILED line %d, in a kernel\n", line);
        cudaMemcpyToSymbol(failed_line, &none, sizeof none);
    }
    std::printf("checked %s\n", topic);
}

template <class Value>
class DeviceArray {
public:
    explicit DeviceArray(const std::vector<Value>& values) : size_(values.size()) {
        CHECK(cudaMalloc(&data_, size_ * sizeof(Value)) == cudaSuccess);
        cudaMemcpy(data_, values.data(), size_ * sizeof(Value), cudaMemcpyHostToDevice);
    }
    explicit DeviceArray(std::size_t size) : DeviceArray(std::vector<Value>(size)) {}
    DeviceArray(const DeviceArray&) = delete;
    ~DeviceArray() { cudaFree(data_); }

    Value* data() const { return data_; }

    std::vector<Value> read() const {
        std::vector<Value> values(size_);
        CHECK(cudaMemcpy(values.data(), data_, size_ * sizeof(Value), cudaMemcpyDeviceToHost) == cudaSuccess);
        return values;
    }

private:
    std::size_t size_;
    Value* data_ = nullptr;
};

/// Hides a value from the compiler, so that what is done with it happens at run time.
template <class Value>
__device__ Value hidden(Value value) {
    volatile Value copy = value;
    return copy;
}
