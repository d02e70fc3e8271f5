// The cuBLAS calls that the CPU device has too.

#include "numbers.cuh"

#include <cublas_v2.h>

namespace {

constexpr auto plain = CUBLAS_OP_N;
constexpr auto turned = CUBLAS_OP_T;
constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
constexpr auto upper = CUBLAS_FILL_MODE_UPPER;
constexpr auto unit = CUBLAS_DIAG_UNIT;

cublasHandle_t open_handle() {
    cublasHandle_t handle = nullptr;
    STATUS(cublasCreate(&handle));
    return handle;
}

template <class Single, class Double>
auto pick(float, Single for_float, Double) {
    return for_float;
}
template <class Single, class Double>
auto pick(double, Single, Double for_double) {
    return for_double;
}

#define EITHER(name) pick(Real(), cublasS##name, cublasD##name)
/// Calls it on a fresh `out`, twice, since the second call of a kind is batched.
#define TRY(name, ...)                                                                                       \
    {                                                                                                        \
        Numbers<Real> out(3);                                                                                \
        const int first = EITHER(name)(handle, __VA_ARGS__);                                                 \
        show(#name, first + EITHER(name)(handle, __VA_ARGS__), out);                                         \
    }

template <class Real>
void level_1() {
    const cublasHandle_t handle = open_handle();
    Numbers<Real> x(1), y(2);
    const Real two = 2, three = 3, rotation[] = {-1, 2, -1, 3, 1};
    Real result = 0;
    int index = 0;
    x.set({1, -2, 0.5, -9, 4});
    STATUS(pick(Real(), cublasIsamax, cublasIdamax)(handle, 100, x, 1, &index));
    std::printf("%d\n", index);
    STATUS(pick(Real(), cublasIsamin, cublasIdamin)(handle, 3, x, 2, &index));
    std::printf("%d\n", index);
    for (const int n : {100, 0, -1}) {
        result = 7;
        const int status = EITHER(dot)(handle, n, x, 2, y, -1, &result);
        std::printf("dot of %d -> %d, %g\n", n, status, result);
    }
    STATUS(EITHER(asum)(handle, 100, x, 2, &result));
    std::printf("%g\n", result);
    STATUS(EITHER(nrm2)(handle, 100, x, 1, &result));
    std::printf("%.5g\n", result);
    TRY(axpy, 100, &two, x, 2, out, 1)
    TRY(axpy, 100, &two, x, -1, out, 2)
    TRY(scal, 80, &three, out, 3)
    TRY(copy, 100, x, 1, out, 2)
    show("swap", EITHER(swap)(handle, 100, x, 1, y, 2), y);
    TRY(rot, 100, y, 1, out, 1, &two, &three)
    TRY(rotm, 100, y, 1, out, 1, rotation)
    Real a = 3, b = 4, c = 0, s = 0;
    STATUS(EITHER(rotg)(handle, &a, &b, &c, &s));
    std::printf("%.5g %.5g %.5g %.5g\n", a, b, c, s);
    Real d1 = 4, d2 = 1, x1 = 3, made[5] = {};
    STATUS(EITHER(rotmg)(handle, &d1, &d2, &x1, &two, made));
    std::printf("%.5g %.5g %.5g, %g %.5g %.5g\n", d1, d2, x1, made[0], made[2], made[3]);
    STATUS(cublasDestroy(handle));
}

template <class Real>
void level_2() {
    const cublasHandle_t handle = open_handle();
    Numbers<Real> a(0), x(1), y(2);
    const Real two = 2, three = 3;
    TRY(gemv, plain, 7, 5, &two, a, 9, x, 2, &three, out, 1)
    TRY(gemv, turned, 7, 5, &two, a, 9, x, 1, &three, out, -2)
    TRY(gbmv, plain, 7, 6, 1, 2, &two, a, 5, x, 1, &three, out, 1)
    TRY(symv, upper, 6, &two, a, 7, x, 1, &three, out, 1)
    TRY(sbmv, lower, 6, 2, &two, a, 4, x, 1, &three, out, 1)
    TRY(spmv, upper, 6, &two, a, x, 1, &three, out, 1)
    TRY(trmv, lower, turned, CUBLAS_DIAG_NON_UNIT, 6, a, 8, out, 1)
    TRY(trsv, upper, plain, unit, 4, a, 8, out, 2)
    TRY(tbmv, upper, plain, unit, 6, 2, a, 4, out, 1)
    TRY(tbsv, lower, plain, unit, 4, 1, a, 3, out, 1)
    TRY(tpmv, lower, plain, unit, 6, a, out, 1)
    TRY(tpsv, upper, turned, unit, 4, a, out, 1)
    TRY(ger, 7, 5, &two, x, 1, y, 2, out, 8)
    TRY(syr, lower, 6, &two, x, 1, out, 7)
    TRY(syr2, upper, 6, &two, x, 1, y, 1, out, 6)
    TRY(spr, upper, 6, &two, x, 2, out)
    TRY(spr2, lower, 6, &two, x, 1, y, 1, out)
    cublasDestroy(handle);
}

template <class Real>
void level_3() {
    const cublasHandle_t handle = open_handle();
    Numbers<Real> a(0), b(1);
    const Real zero = 0, two = 2, three = 3;
    TRY(gemm, plain, plain, 7, 5, 6, &two, a, 8, b, 6, &three, out, 9)
    TRY(gemm, turned, plain, 7, 5, 6, &two, a, 6, b, 7, &zero, out, 7)
    TRY(gemm, plain, CUBLAS_OP_C, 7, 5, 6, &two, a, 7, b, 5, &three, out, 7)
    TRY(gemmStridedBatched, plain, turned, 4, 3, 5, &two, a, 4, 20, b, 3, 0, &three, out, 4, 16, 6)
    TRY(symm, CUBLAS_SIDE_RIGHT, lower, 7, 5, &two, a, 5, b, 7, &three, out, 8)
    TRY(syrk, upper, turned, 6, 4, &two, a, 5, &three, out, 6)
    TRY(syr2k, lower, plain, 6, 4, &two, a, 6, b, 7, &three, out, 6)
    TRY(trsm, CUBLAS_SIDE_LEFT, lower, plain, unit, 4, 3, &two, a, 5, out, 4)
    TRY(geam, turned, plain, 7, 5, &two, a, 6, &three, b, 8, out, 7)
    TRY(geam, turned, plain, 7, 5, &two, a, 5, &zero, nullptr, 7, out, 7)
    TRY(geam, plain, turned, 7, 5, &two, out, 7, &three, b, 5, out, 7)
    using Complex = decltype(pick(Real(), cuComplex(), cuDoubleComplex()));
    const Complex factor{2, -1};
    const Numbers<Real> out(3);
    const auto as_complex = [](Real* numbers) { return reinterpret_cast<Complex*>(numbers); };
    show("complex gemm",
         pick(Real(), cublasCgemm, cublasZgemm)(handle, CUBLAS_OP_C, plain, 5, 4, 3, &factor, as_complex(a),
                                                3, as_complex(b), 3, &factor, as_complex(out), 5),
         out);
    cublasDestroy(handle);
}

void device_pointers() {
    const cublasHandle_t handle = open_handle();
    Numbers<float> x(1), y(2), scalars(0, 4);
    Numbers<int> index(0, 1);
    STATUS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    // Each uses what the one before has left on the device.
    show("dot", cublasSdot(handle, 50, x, 1, y, 1, scalars), scalars);
    show("axpy", cublasSaxpy(handle, 256, scalars, x, 1, y, 1), y);
    show("amax", cublasIsamax(handle, 200, y.data + 3, 1, index), index);
    Numbers<float> out(3);
    show("gemm",
         cublasSgemm(handle, plain, plain, 8, 8, 8, scalars.data + 1, x, 8, y, 8, scalars.data + 2, out, 8),
         out);
    cublasDestroy(handle);
}

void state() {
    const cublasHandle_t handle = open_handle();
    cublasPointerMode_t pointers{};
    cublasMath_t math{};
    cublasAtomicsMode_t atomics{};
    cudaStream_t stream = nullptr, seen = nullptr;
    const auto print = [&] {
        cublasGetPointerMode(handle, &pointers);
        cublasGetMathMode(handle, &math);
        cublasGetAtomicsMode(handle, &atomics);
        cublasGetStream(handle, &seen);
        std::printf("%d %d %d %d\n", pointers, math, atomics, seen != nullptr && seen == stream);
    };
    print();
    cudaStreamCreate(&stream);
    STATUS(cublasSetStream(handle, stream));
    STATUS(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
    STATUS(cublasSetAtomicsMode(handle, CUBLAS_ATOMICS_ALLOWED));
    STATUS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    print();
    for (const int mode : {1, 2, 4, 5, 7, 8, 12, 16, 19, 31}) {
        std::printf("math mode %d -> %d\n", mode, cublasSetMathMode(handle, static_cast<cublasMath_t>(mode)));
    }
    STATUS(cublasSetPointerMode(handle, static_cast<cublasPointerMode_t>(2)));
    STATUS(cublasSetAtomicsMode(handle, static_cast<cublasAtomicsMode_t>(2)));
    STATUS(cublasGetStream(handle, nullptr));
    STATUS(cublasGetMathMode(handle, nullptr));
    STATUS(cublasGetPointerMode(handle, nullptr));
    STATUS(cublasSetStream(nullptr, stream));
    Numbers<float> room(0, 1 << 16);
    STATUS(cublasSetWorkspace(handle, room, 1 << 18));
    STATUS(cublasSetWorkspace(handle, room.data + 1, 1 << 17));
    int version = 0;
    STATUS(cublasGetVersion(handle, &version));
    std::printf("%d\n", version == CUBLAS_VERSION);
    STATUS(cublasGetProperty(MAJOR_VERSION, &version));
    std::printf("%d\n", version == CUBLAS_VER_MAJOR);
    std::printf("%s: %s\n", cublasGetStatusName(CUBLAS_STATUS_ALLOC_FAILED),
                cublasGetStatusString(CUBLAS_STATUS_ALLOC_FAILED));
    STATUS(cublasDestroy(handle));
    STATUS(cublasDestroy(nullptr));
}

void copies() {
    Numbers<float> numbers(1);
    std::vector<float> host(256);
    for (int at = 0; at < 256; ++at) {
        host[at] = static_cast<float>(at);
    }
    const auto print = [&](const char* name, int status) {
        cudaDeviceSynchronize();
        Numbers<float> copy(0);
        copy.set(host);
        show(name, status, copy);
    };
    show("set vector", cublasSetVector(50, 4, host.data(), 1, numbers, 1), numbers);
    show("set strided vector", cublasSetVector(40, 4, host.data(), 3, numbers, 5), numbers);
    show("set matrix", cublasSetMatrix(7, 5, 4, host.data(), 9, numbers, 11), numbers);
    print("get vector", cublasGetVector(30, 8, numbers, 2, host.data(), 3));
    print("get matrix", cublasGetMatrix(6, 6, 4, numbers, 6, host.data(), 6));
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    show("set vector later", cublasSetVectorAsync(60, 4, host.data() + 90, 2, numbers, 1, stream), numbers);
    show("set matrix later", cublasSetMatrixAsync(3, 9, 4, host.data(), 4, numbers, 20, stream), numbers);
    print("get vector later", cublasGetVectorAsync(99, 4, numbers, 1, host.data(), 2, stream));
    print("get matrix later", cublasGetMatrixAsync(5, 8, 4, numbers, 12, host.data(), 7, stream));
    STATUS(cublasSetVector(0, 4, host.data(), 1, numbers, 1));
    STATUS(cublasSetVector(0, 4, host.data(), 0, numbers, 1));
    STATUS(cublasSetVector(-1, 4, host.data(), 1, numbers, 1));
    STATUS(cublasSetVector(5, 0, host.data(), 1, numbers, 1));
    STATUS(cublasGetVector(5, 4, numbers, -1, host.data(), 1));
    STATUS(cublasSetMatrix(5, 5, 4, host.data(), 4, numbers, 5));
    STATUS(cublasSetMatrix(0, 5, 4, host.data(), 0, numbers, 5));
    STATUS(cublasGetMatrix(5, -5, 4, numbers, 5, host.data(), 5));
    STATUS(cublasSetVector(5, 4, host.data(), 1, nullptr, 1));
    SHOW(cudaGetLastError());
}

void errors() {
    const cublasHandle_t handle = open_handle();
    Numbers<float> a(0), b(1), c(2);
    const float one = 1;
    STATUS(cublasSgemm(handle, plain, plain, 8, 8, 8, &one, a, 8, b, 8, &one, c, 8));
    STATUS(cublasSgemm(nullptr, plain, plain, 8, 8, 8, &one, a, 8, b, 8, &one, c, 8));
    STATUS(cublasSgemm(handle, plain, plain, -1, 8, 8, &one, a, 8, b, 8, &one, c, 8));
    STATUS(cublasSgemm(handle, plain, plain, 8, 8, 8, &one, a, 7, b, 8, &one, c, 8));
    STATUS(cublasSgemm(handle, turned, plain, 4, 8, 8, &one, a, 4, b, 8, &one, c, 8));
    STATUS(cublasSgemm(handle, plain, plain, 8, 8, 8, &one, a, 8, b, 8, &one, c, 7));
    STATUS(cublasSgemm(handle, static_cast<cublasOperation_t>('N'), plain, 8, 8, 8, &one, a, 8, b, 8, &one, c,
                       8));
    STATUS(cublasSgemm(handle, plain, plain, 8, 8, 8, nullptr, a, 8, b, 8, &one, c, 8));
    STATUS(cublasSgemm(handle, plain, plain, 0, 8, 8, &one, a, 8, b, 8, &one, c, 8));
    STATUS(cublasSsyr(handle, CUBLAS_FILL_MODE_FULL, 8, &one, a, 1, c, 8));
    STATUS(cublasSgeam(handle, turned, plain, 8, 8, &one, c, 8, &one, b, 8, c, 8));
    STATUS(cublasSaxpy(handle, -4, &one, a, 1, c, 1));
    SHOW(cudaDeviceSynchronize());
    cublasDestroy(handle);
}

__global__ void add_one(float* numbers) {
    numbers[threadIdx.x] += 1;
}

void streams() {
    const cublasHandle_t handle = open_handle();
    Numbers<float> x(1), first(2), second(3);
    cudaStream_t lanes[2];
    for (cudaStream_t& lane : lanes) {
        cudaStreamCreateWithFlags(&lane, cudaStreamNonBlocking);
    }
    cudaDeviceSynchronize();
    for (int round = 0; round < 200; ++round) {
        float* const y = round % 2 == 0 ? first : second;
        const float factor = static_cast<float>(round * round % 13), minus_one = -1;
        cublasSetStream(handle, lanes[round % 2]);
        cublasSaxpy(handle, 256, &factor, x, 1, y, 1);
        add_one<<<1, 256, 0, lanes[round % 2]>>>(y);
        cublasSscal(handle, 256, &minus_one, y, 1);
    }
    show("first", 0, first);
    show("second", 0, second);
    cublasDestroy(handle);
}

void capture() {
    const cublasHandle_t handle = open_handle();
    Numbers<float> x(1), y(2);
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    cublasSetStream(handle, stream);
    float factor = 3;
    cudaGraph_t graph = nullptr;
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    STATUS(cublasSaxpy(handle, 256, &factor, x, 1, y, 1));
    add_one<<<1, 256, 0, stream>>>(x);
    SHOW(cudaStreamEndCapture(stream, &graph));
    factor = 100;
    show("captured", 0, y);
    cudaGraphExec_t instance = nullptr;
    SHOW(cudaGraphInstantiate(&instance, graph));
    for (int round = 0; round < 4; ++round) {
        cudaGraphLaunch(instance, stream);
    }
    show("launched", 0, y);
    cublasDestroy(handle);
}

void managed() {
    const cublasHandle_t handle = open_handle();
    double *a = nullptr, *c = nullptr, *sum = nullptr;
    cudaMallocManaged(&a, 64 * sizeof(double));
    cudaMallocManaged(&c, 64 * sizeof(double));
    cudaMallocManaged(&sum, sizeof(double));
    const double one = 1, zero = 0;
    for (int round = 1; round <= 2; ++round) {
        for (int at = 0; at < 64; ++at) {
            a[at] = (at * round) % 5;
        }
        STATUS(cublasDgemm(handle, plain, turned, 8, 8, 8, &one, a, 8, a, 8, &zero, c, 8));
        STATUS(cublasDasum(handle, 64, c, 1, sum));
        cudaDeviceSynchronize();
        std::printf("%g %g %g\n", c[0], c[63], *sum);
    }
    cublasDestroy(handle);
}

void fault() {
    const cublasHandle_t handle = open_handle();
    Numbers<float> x(1);
    const float two = 2;
    float* freed = nullptr;
    cudaMalloc(&freed, 64 << 20);
    cudaFree(freed);
    cublasSaxpy(handle, 256, &two, x, 1, freed + (8 << 20), 1);
    SHOW(cudaDeviceSynchronize());
    STATUS(cublasSscal(handle, 256, &two, x, 1));
}

} // namespace

int main(int argc, char** argv) {
    return play(argc, argv,
                {{"level-1-single", level_1<float>},
                 {"level-1-double", level_1<double>},
                 {"level-2-single", level_2<float>},
                 {"level-2-double", level_2<double>},
                 {"level-3-single", level_3<float>},
                 {"level-3-double", level_3<double>},
                 {"device-pointers", device_pointers},
                 {"state", state},
                 {"copies", copies},
                 {"errors", errors},
                 {"streams", streams},
                 {"capture", capture},
                 {"managed", managed},
                 {"fault", fault}});
}
