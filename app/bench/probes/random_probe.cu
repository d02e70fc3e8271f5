// The GPU's half of `warproom bench random`. Prints the GPU's name, then lines of "MEASURE SECONDS".
// Prints nothing if there is no GPU.

#include "gpu/workloads/random/device_array.cuh"

#include <warproom/random_fill.hpp>

#if __has_include(<curand_kernel.h>)
#define HAS_CURAND
#include <curand_kernel.h>
#include <dlfcn.h>
#endif

namespace warproom::random {
namespace {

constexpr std::size_t floats = std::size_t{1} << 28;
constexpr unsigned substreams = 1 << 20;

/// Five calls in a row make one timing, so that the wait for the first launch counts for little.
template <class Work>
void measure(const std::string& name, int repeats, Work work) {
    constexpr int calls = 5;
    work();
    for (int repeat = 0; repeat < repeats; ++repeat) {
        const double seconds = device_seconds([&] {
            for (int call = 0; call < calls; ++call) {
                work();
            }
        });
        std::printf("%s %.9f\n", name.c_str(), seconds / calls);
    }
}

#ifdef HAS_CURAND

__global__ void start_curand_substreams(curandStateMRG32k3a* states) {
    const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
    curand_init(1, at, 0, &states[at]);
}

void require(curandStatus_t status) {
    if (status != CURAND_STATUS_SUCCESS) {
        throw Failure(Cause::internal, "cuRAND failed with status " + std::to_string(status) + ".");
    }
}

/// The library is opened here, so that the rest can be measured on a machine that lacks it.
void measure_curand(float* out, int repeats) {
    const DeviceArray<curandStateMRG32k3a> states(substreams);
    measure("curand_init", repeats,
            [&] { start_curand_substreams<<<substreams / 256, 256>>>(states.data()); });

    void* library = dlopen(("libcurand.so." + std::to_string(CURAND_VER_MAJOR)).c_str(), RTLD_NOW);
    if (library == nullptr) {
        return;
    }
#define CURAND(function, ...)                                                                                \
    require(reinterpret_cast<decltype(&function)>(dlsym(library, #function))(__VA_ARGS__))
    for (const auto ordering : {CURAND_ORDERING_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_DYNAMIC}) {
        const std::string prefix = ordering == CURAND_ORDERING_PSEUDO_DEFAULT ? "curand_" : "curand_dynamic_";
        curandGenerator_t philox = nullptr;
        curandGenerator_t mrg = nullptr;
        CURAND(curandCreateGenerator, &philox, CURAND_RNG_PSEUDO_PHILOX4_32_10);
        CURAND(curandCreateGenerator, &mrg, CURAND_RNG_PSEUDO_MRG32K3A);
        CURAND(curandSetGeneratorOrdering, philox, ordering);
        CURAND(curandSetGeneratorOrdering, mrg, ordering);
        measure(prefix + "philox_uniform", repeats,
                [&] { CURAND(curandGenerateUniform, philox, out, floats); });
        measure(prefix + "philox_normal", repeats,
                [&] { CURAND(curandGenerateNormal, philox, out, floats, 0, 1); });
        measure(prefix + "mrg32k3a_uniform", repeats,
                [&] { CURAND(curandGenerateUniform, mrg, out, floats); });
        CURAND(curandDestroyGenerator, philox);
        CURAND(curandDestroyGenerator, mrg);
    }
}

#endif

void measure_all(int repeats) {
    cudaDeviceProp gpu{};
    if (cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) {
        return;
    }
    std::puts(gpu.name);
    const DeviceArray<float> array(floats);
    const DeviceArray<Mrg32k3a> states(substreams);
    float* out = array.data();
    Philox philox(1);
    Mrg32k3a mrg(1);
    measure("memset", repeats, [&] { check(cudaMemsetAsync(out, 1, floats * sizeof(float))); });
    measure("philox_uniform", repeats, [&] { check(fill_on_device(out, floats, philox)); });
    measure("philox_normal", repeats, [&] { check(fill_on_device(out, floats, philox, Normal{})); });
    measure("mrg32k3a_uniform", repeats, [&] { check(fill_on_device(out, floats, mrg)); });
    measure("mrg32k3a_substreams", repeats, [&] { check(make_substreams(states.data(), substreams, 1)); });
#ifdef HAS_CURAND
    measure_curand(out, repeats);
#endif
}

} // namespace
} // namespace warproom::random

int main(int argc, char** argv) {
    try {
        warproom::random::measure_all(argc > 1 ? std::atoi(argv[1]) : 5);
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
}
