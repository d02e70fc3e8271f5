#pragma once

// These programs print what they see and judge nothing. expected.txt beside them is what NVIDIA's libraries
// printed on a local GPU. Inputs are small whole numbers, so that the order of a sum does not matter.

#include "../../programs/observe.cuh"

#include <vector>

/// Prints the status that a library's call returns.
#define STATUS(...) std::printf("%s -> %d\n", #__VA_ARGS__, static_cast<int>(__VA_ARGS__))

/// Device memory that starts as a pattern of its own.
template <class Real>
struct Numbers {
    explicit Numbers(int seed, int count = 256) : size(count) {
        std::vector<Real> values(size);
        unsigned state = seed;
        for (Real& value : values) {
            state = state * 1'664'525 + 1'013'904'223;
            value = static_cast<Real>(static_cast<float>((state >> 16) % 7) - 3);
        }
        cudaMalloc(&data, size * sizeof(Real));
        set(values);
    }
    Numbers(const Numbers&) = delete;
    ~Numbers() { cudaFree(data); }

    operator Real*() const { return data; }

    void set(const std::vector<Real>& values) {
        cudaMemcpy(data, values.data(), values.size() * sizeof(Real), cudaMemcpyHostToDevice);
    }
    std::vector<Real> get() const {
        std::vector<Real> values(size);
        cudaDeviceSynchronize();
        cudaMemcpy(values.data(), data, size * sizeof(Real), cudaMemcpyDeviceToHost);
        return values;
    }
    /// Changes if any element changes or moves.
    double digest() const {
        double sum = 0;
        int at = 0;
        for (const Real& value : get()) {
            sum += static_cast<double>(value) * (at++ % 251 + 1);
        }
        return sum;
    }

    Real* data = nullptr;
    int size;
};

template <class Real>
void show(const char* name, int status, const Numbers<Real>& result) {
    std::printf("%s -> %d, %.8g\n", name, status, result.digest());
}
