#pragma once

#include "core/failure/failure.hpp"

#include <span>
#include <vector>

namespace warproom::random {

inline void check(cudaError_t error) {
    if (error != cudaSuccess) {
        throw Failure(Cause::internal,
                      std::string("The device reported: ") + cudaGetErrorString(error) + ".");
    }
}

/// Device memory, zeroed.
template <class Value>
class DeviceArray {
public:
    explicit DeviceArray(std::size_t size) : size_(size) {
        check(cudaMalloc(&data_, size * sizeof(Value)));
        check(cudaMemset(data_, 0, size * sizeof(Value)));
    }
    DeviceArray(const DeviceArray&) = delete;
    DeviceArray& operator=(const DeviceArray&) = delete;
    ~DeviceArray() { cudaFree(data_); }

    Value* data() const { return data_; }

    /// Waits for the kernels before it, and reports their errors.
    void copy_to(Value* host) const {
        check(cudaGetLastError());
        check(cudaMemcpy(host, data_, size_ * sizeof(Value), cudaMemcpyDeviceToHost));
    }
    std::vector<Value> values() const {
        std::vector<Value> host(size_);
        copy_to(host.data());
        return host;
    }

private:
    Value* data_ = nullptr;
    std::size_t size_;
};

/// The seconds that the device takes over what `work` launches.
template <class Work>
double device_seconds(Work work) {
    cudaEvent_t start = nullptr;
    cudaEvent_t end = nullptr;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    check(cudaEventRecord(start));
    work();
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    check(cudaGetLastError());
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, end));
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    return milliseconds / 1e3;
}

} // namespace warproom::random
