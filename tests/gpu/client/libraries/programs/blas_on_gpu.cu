// The cuBLAS calls that only a GPU has.

#include "numbers.cuh"

#include <cublas_v2.h>

namespace {

constexpr auto plain = CUBLAS_OP_N;
constexpr auto turned = CUBLAS_OP_T;
constexpr auto lower = CUBLAS_FILL_MODE_LOWER;

/// On the device, pointers to four matrices that lie 32 elements apart.
template <class Real>
Real** batch_of(const Numbers<Real>& numbers) {
    Real* pointers[] = {numbers.data, numbers.data + 32, numbers.data + 64, numbers.data + 96};
    Real** on_device = nullptr;
    cudaMalloc(&on_device, sizeof pointers);
    cudaMemcpy(on_device, pointers, sizeof pointers, cudaMemcpyHostToDevice);
    return on_device;
}

#define TRY(Real, function, ...)                                                                             \
    {                                                                                                        \
        Numbers<Real> out(3);                                                                                \
        const int first = function(handle, __VA_ARGS__);                                                     \
        show(#function, first + function(handle, __VA_ARGS__), out);                                         \
    }

void batched() {
    cublasHandle_t handle = nullptr;
    cublasCreate(&handle);
    Numbers<float> a(0), b(1);
    Numbers<double> wide_a(0), wide_b(1);
    const float two = 2;
    const double three = 3;
    TRY(float, cublasSgemmBatched, plain, turned, 5, 4, 3, &two, batch_of(a), 5, batch_of(b), 4, &two,
        batch_of(out), 5, 4)
    TRY(double, cublasDgemmBatched, plain, plain, 5, 4, 3, &three, batch_of(wide_a), 5, batch_of(wide_b), 4,
        &three, batch_of(out), 5, 4)
    TRY(float, cublasSgemvBatched, plain, 5, 4, &two, batch_of(a), 5, batch_of(b), 1, &two, batch_of(out), 1,
        4)
    TRY(double, cublasDgemvStridedBatched, turned, 5, 4, &three, wide_a, 5, 20, wide_b, 1, 5, &three, out, 1,
        4, 6)
    TRY(float, cublasStrsmBatched, CUBLAS_SIDE_LEFT, lower, plain, CUBLAS_DIAG_UNIT, 4, 3, &two, batch_of(a),
        4, batch_of(out), 4, 4)
    TRY(float, cublasStrmm, CUBLAS_SIDE_RIGHT, lower, plain, CUBLAS_DIAG_NON_UNIT, 6, 5, &two, a, 5, b, 6,
        out, 6)
    TRY(double, cublasDsyrkx, lower, plain, 6, 4, &three, wide_a, 6, wide_a, 6, &three, out, 6)
    TRY(float, cublasSdgmm, CUBLAS_SIDE_LEFT, 6, 5, a, 6, b, 2, out, 7)
    STATUS(cublasSgemmBatched(handle, plain, plain, 5, 4, 3, &two, batch_of(a), 5, batch_of(b), 4, &two,
                              batch_of(a), 5, -1));

    Numbers<int> pivots(0, 2), info(0, 1);
    wide_a.set({1, 2, 3, 4});
    show("factors", cublasDgetrfBatched(handle, 2, batch_of(wide_a), 2, pivots, info, 1), wide_a);
    show("inverse", cublasDgetriBatched(handle, 2, batch_of(wide_a), 2, pivots, batch_of(wide_b), 2, info, 1),
         wide_b);
    cublasDestroy(handle);
}

void mixed_types() {
    cublasHandle_t handle = nullptr;
    cublasCreate(&handle);
    Numbers<__half> a(0), b(1);
    Numbers<double> wide_a(0), wide_b(1);
    Numbers<signed char> small_a(0), small_b(1);
    const __half half_two = 2.0F;
    const float two = 2;
    const double three = 3;
    const int one = 1;
    constexpr auto any = CUBLAS_GEMM_DEFAULT;
    TRY(__half, cublasHgemm, plain, plain, 8, 8, 8, &half_two, a, 8, b, 8, &half_two, out, 8)
    TRY(float, cublasSgemmEx, plain, plain, 8, 8, 8, &two, a, CUDA_R_16F, 8, b, CUDA_R_16F, 8, &two, out,
        CUDA_R_32F, 8)
    TRY(float, cublasGemmEx, plain, turned, 16, 16, 16, &two, a, CUDA_R_16F, 16, b, CUDA_R_16F, 16, &two, out,
        CUDA_R_32F, 16, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP)
    TRY(__half, cublasGemmEx, plain, plain, 8, 8, 8, &half_two, a, CUDA_R_16F, 8, b, CUDA_R_16F, 8, &half_two,
        out, CUDA_R_16F, 8, CUBLAS_COMPUTE_16F, any)
    TRY(double, cublasGemmEx, plain, plain, 8, 8, 8, &three, wide_a, CUDA_R_64F, 8, wide_b, CUDA_R_64F, 8,
        &three, out, CUDA_R_64F, 8, CUDA_R_64F, any)
    TRY(int, cublasGemmEx, turned, plain, 8, 8, 8, &one, small_a, CUDA_R_8I, 8, small_b, CUDA_R_8I, 8, &one,
        out, CUDA_R_32I, 8, CUBLAS_COMPUTE_32I, any)
    TRY(int, cublasGemmEx, turned, plain, 7, 7, 7, &one, small_a, CUDA_R_8I, 7, small_b, CUDA_R_8I, 7, &one,
        out, CUDA_R_32I, 7, CUBLAS_COMPUTE_32I, any)
    TRY(float, cublasGemmEx, plain, plain, 8, 8, 8, &two, a, CUDA_R_16F, 8, wide_b, CUDA_R_64F, 8, &two, out,
        CUDA_R_32F, 8, CUBLAS_COMPUTE_32F, any)
    TRY(float, cublasGemmStridedBatchedEx, plain, plain, 8, 8, 8, &two, a, CUDA_R_16F, 8, 64, b, CUDA_R_16F,
        8, 64, &two, out, CUDA_R_32F, 8, 64, 4, CUBLAS_COMPUTE_32F, any)
    TRY(float, cublasGemmBatchedEx, plain, plain, 4, 4, 4, &two, (void**)batch_of(a), CUDA_R_16F, 4,
        (void**)batch_of(b), CUDA_R_16F, 4, &two, (void**)batch_of(out), CUDA_R_32F, 4, 4, CUBLAS_COMPUTE_32F,
        any)
    cublasDestroy(handle);
}

/// With the math mode, a product's last bits change.
void math_mode() {
    cublasHandle_t handle = nullptr;
    cublasCreate(&handle);
    constexpr int n = 256;
    Numbers<float> a(0, n * n), c(1, n * n), room(0, 1 << 20);
    a.set(std::vector<float>(n * n, 1 + 1.0F / 4096));
    const float one = 1, zero = 0;
    for (const cublasMath_t mode : {CUBLAS_DEFAULT_MATH, CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH}) {
        cublasSetMathMode(handle, mode);
        const int status = cublasSgemm(handle, plain, plain, n, n, n, &one, a, n, a, n, &zero, c, n);
        std::printf("mode %d -> %d, %.2f\n", mode, status, c.get()[0]);
        cublasSetWorkspace(handle, room, 4 << 20);
    }
    cublasDestroy(handle);
}

} // namespace

int main(int argc, char** argv) {
    return play(argc, argv, {{"batched", batched}, {"mixed-types", mixed_types}, {"math-mode", math_mode}});
}
