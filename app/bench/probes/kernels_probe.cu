// The GPU's part of `warproom bench kernels`. Prints the GPU's name, then lines of "MEASURE SECONDS".
// Prints nothing if there is no GPU. Each result is compared with its baseline's.

#include "gpu/workloads/compute/samples.hpp"
#include "gpu/workloads/matmul/matmul.hpp"
#include "gpu/workloads/random/device_array.cuh"
#include "gpu/workloads/sort/sort.hpp"

#include <cub/device/device_radix_sort.cuh>

#include <algorithm>
#include <functional>

#if __has_include(<cublas_v2.h>)
#define HAS_CUBLAS
#include <cublas_v2.h>
#include <dlfcn.h>
#endif

namespace warproom::compute {
namespace {

using random::check;
using random::DeviceArray;

template <class Value>
void fill(const DeviceArray<Value>& array, const std::vector<Value>& values) {
    check(cudaMemcpy(array.data(), values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice));
}

/// The first loads the kernels, and is not printed.
template <class Work>
void measure(const std::string& name, int repeat, Work work) {
    if (const double seconds = random::device_seconds(work); repeat > 0) {
        std::printf("%s %.9f\n", name.c_str(), seconds);
    }
}

void measure_sorts(int bits, int repeats) {
    const int count = 1 << bits;
    const DeviceArray<int> unsorted(count);
    const DeviceArray<int> ours(count);
    const DeviceArray<int> theirs(count);
    fill(unsorted, sample_ints(count));
    std::size_t bytes = 0;
    check(cub::DeviceRadixSort::SortKeys(nullptr, bytes, unsorted.data(), theirs.data(), count));
    const DeviceArray<char> scratch(bytes);
    // Before either, so that each starts with its input as much in the cache as the other.
    const auto reset = [&] {
        check(cudaMemcpy(ours.data(), unsorted.data(), count * sizeof(int), cudaMemcpyDeviceToDevice));
    };
    for (int repeat = 0; repeat <= repeats; ++repeat) {
        reset();
        measure("cub_radix_2^" + std::to_string(bits), repeat, [&] {
            check(cub::DeviceRadixSort::SortKeys(scratch.data(), bytes, ours.data(), theirs.data(), count));
        });
        reset();
        measure("bitonic_2^" + std::to_string(bits), repeat,
                [&] { sort_with_cuda(ours.data(), count, false); });
    }
    if (ours.values() != theirs.values()) {
        throw Failure(Cause::internal, "The bitonic sort and CUB's differ. Please report this.");
    }
}

constexpr int side = 4096;
using Multiplication = std::function<void(const float*, const float*, float*)>;

/// The library is opened here, so that the rest can be measured on a machine that lacks it.
Multiplication find_cublas() {
#ifdef HAS_CUBLAS
    void* library = dlopen(("libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)).c_str(), RTLD_NOW);
#define CUBLAS(function, ...)                                                                                \
    (reinterpret_cast<decltype(&function)>(dlsym(library, #function))(__VA_ARGS__) == CUBLAS_STATUS_SUCCESS)
    // Its default mode uses no TF32. It stores columns, so the factors change places.
    if (cublasHandle_t handle = nullptr; library != nullptr && CUBLAS(cublasCreate_v2, &handle)) {
        return [=](const float* a, const float* b, float* c) {
            const float one = 1;
            const float zero = 0;
            if (!CUBLAS(cublasSgemm_v2, handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b, side, a,
                        side, &zero, c, side)) {
                throw Failure(Cause::internal, "cuBLAS could not multiply.");
            }
        };
    }
#endif
    return {};
}

void measure_multiplications(int multiprocessors, int repeats) {
    constexpr std::size_t count = std::size_t{side} * side;
    const DeviceArray<float> a(count);
    const DeviceArray<float> b(count);
    const DeviceArray<float> ours(count);
    const DeviceArray<float> theirs(count);
    fill(a, sample_reals<float>(count, 1));
    fill(b, sample_reals<float>(count, 2));
    const Multiplication cublas = find_cublas();
    for (int repeat = 0; repeat <= repeats; ++repeat) {
        measure("sgemm_4096", repeat, [&] {
            multiply_with_cuda(a.data(), b.data(), ours.data(), {side, side, side}, multiprocessors);
        });
        if (cublas) {
            measure("cublas_sgemm_4096", repeat, [&] { cublas(a.data(), b.data(), theirs.data()); });
        }
    }
    // Sums in another order differ by about 0.0001, and TF32 by 0.01.
    const auto is_near = [](float one, float other) { return std::abs(one - other) < 0.002F; };
    if (cublas && !std::ranges::equal(ours.values(), theirs.values(), is_near)) {
        throw Failure(Cause::internal, "Our product and cuBLAS's differ. Is NVIDIA_TF32_OVERRIDE set?");
    }
}

} // namespace
} // namespace warproom::compute

int main(int argc, char** argv) {
    using namespace warproom::compute;
    cudaDeviceProp properties;
    if (argc != 2 || cudaGetDeviceProperties(&properties, 0) != cudaSuccess) {
        return argc != 2;
    }
    std::puts(properties.name);
    try {
        const int repeats = std::stoi(argv[1]);
        measure_sorts(20, repeats);
        measure_sorts(24, repeats);
        measure_multiplications(properties.multiProcessorCount, repeats);
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
}
