// The programs of a class's first lab: `work SEED`, which checks its own results, `spin`, `fault` and `hog`.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

constexpr unsigned count = 1 << 16;

__host__ __device__ unsigned next(unsigned value) {
    return value * 1664525U + 1013904223U;
}

__global__ void advance(unsigned* values) {
    unsigned& value = values[blockIdx.x * blockDim.x + threadIdx.x];
    value = next(value);
}

__global__ void wait_for_one(const volatile unsigned* value) {
    while (*value != 1) {
    }
}

void require(cudaError_t status) {
    if (status != cudaSuccess) {
        std::printf("%s\n", cudaGetErrorName(status));
        std::exit(1);
    }
}

/// Lasts long enough for the whole class to be on the device with it.
bool works(unsigned* device, unsigned seed) {
    std::vector<unsigned> expected(count);
    for (unsigned& value : expected) {
        value = seed = next(seed);
    }
    std::vector<unsigned> got(count);
    require(cudaMemcpy(device, expected.data(), count * sizeof seed, cudaMemcpyHostToDevice));
    for (int round = 0; round < 40; ++round) {
        advance<<<count / 256, 256>>>(device);
        require(cudaMemcpy(got.data(), device, count * sizeof seed, cudaMemcpyDeviceToHost));
        for (unsigned& value : expected) {
            value = next(value);
        }
        if (got != expected) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    return true;
}

int main(int argc, char** argv) {
    const std::string mode = argc > 1 ? argv[1] : "";
    unsigned* device = nullptr;
    require(cudaMalloc(&device, count * sizeof *device));
    if (mode == "work") {
        std::puts(works(device, std::atoi(argv[2])) ? "right" : "wrong");
    } else if (mode == "spin") {
        wait_for_one<<<1024, 256>>>(device);
    } else {
        std::this_thread::sleep_for(std::chrono::seconds(2)); // so that the others are at work
        if (mode == "fault") {
            advance<<<1, 1>>>(nullptr);
        }
        while (mode == "hog") {
            require(cudaMalloc(&device, 32 << 20));
        }
    }
    require(cudaDeviceSynchronize());
}
