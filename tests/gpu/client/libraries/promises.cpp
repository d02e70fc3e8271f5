// For libraries_test: what Warproom's libraries promise beyond behaving like NVIDIA's.

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <curand.h>

#include <iostream>
#include <string_view>
#include <vector>

namespace {

constexpr int length = 256;
constexpr float one = 1;

void call_often(cublasHandle_t handle, float* x) {
    for (int round = 0; round < 1000; ++round) {
        cublasSaxpy(handle, 1 + round % length, &one, x, 1, x + length, 1);
    }
    std::cout << cudaGetErrorName(cudaDeviceSynchronize()) << '\n';
}

void call_what_is_lacking(cublasHandle_t handle, float* x) {
    cufftHandle plan = 0;
    for (int round = 0; round < 2; ++round) {
        std::cout << cublasSetSmCountTarget(handle, 1) << ' '
                  << cublasSdgmm(handle, CUBLAS_SIDE_LEFT, 2, 2, x, 2, x, 1, x + length, 2) << ' '
                  << cufftPlan1d(&plan, length, CUFFT_C2C, 1) << ' ' << cudaDeviceSynchronize() << '\n';
    }
}

void make_many_generators() {
    curandStatus_t status = CURAND_STATUS_SUCCESS;
    for (int made = 0; made < 100 && status == CURAND_STATUS_SUCCESS; ++made) {
        curandGenerator_t generator = nullptr;
        status = curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    }
    std::cout << status << '\n';
}

} // namespace

int main(int argc, char** argv) {
    cublasHandle_t handle = nullptr;
    void* memory = nullptr;
    if (const int status = cublasCreate(&handle); status != 0 || argc != 2) {
        std::cout << status << '\n';
        return 1;
    }
    cudaMalloc(&memory, sizeof(float) * 2 * length);
    auto* const x = static_cast<float*>(memory);
    const std::string_view scenario = argv[1];
    if (scenario == "often") {
        call_often(handle, x);
    } else if (scenario == "lacking") {
        call_what_is_lacking(handle, x);
    } else if (scenario == "generators") {
        make_many_generators();
    } else {
        std::vector<float> on_host(length);
        cublasScopy(handle, length, x, 1, on_host.data(), 1);
        std::cout << cudaGetErrorName(cudaDeviceSynchronize()) << '\n';
    }
}
