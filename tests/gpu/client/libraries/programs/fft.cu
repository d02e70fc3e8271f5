// cuFFT's plans and transforms.

#include "numbers.cuh"

#include <cufft.h>

#include <cmath>

namespace {

/// A transform's results are not whole numbers, so these are rounded.
template <class Real>
void print(const char* name, int status, const Numbers<Real>& numbers) {
    const std::vector<Real> values = numbers.get();
    double energy = 0;
    for (const Real value : values) {
        energy += static_cast<double>(value) * value;
    }
    const auto rounded = [&](int at) { return std::round(values[at] * 10.0) / 10 + 0.0; };
    std::printf("%s -> %d, %.1f %.1f %.1f, %.4g\n", name, status, rounded(0), rounded(3), rounded(10),
                energy);
}

cufftComplex* pairs(float* numbers) {
    return reinterpret_cast<cufftComplex*>(numbers);
}
cufftDoubleComplex* pairs(double* numbers) {
    return reinterpret_cast<cufftDoubleComplex*>(numbers);
}

void transforms() {
    Numbers<float> in(1, 1 << 16), out(2, 1 << 16);
    Numbers<double> wide_in(1, 4096), wide_out(2, 4096);
    cufftHandle plan = 0, back = 0;
    STATUS(cufftPlan1d(&plan, 256, CUFFT_C2C, 2));
    print("forward", cufftExecC2C(plan, pairs(in), pairs(out), CUFFT_FORWARD), out);
    print("forward again", cufftExecC2C(plan, pairs(out), pairs(in), CUFFT_FORWARD), in);
    print("inverse in place", cufftExecC2C(plan, pairs(out), pairs(out), CUFFT_INVERSE), out);
    STATUS(cufftDestroy(plan));
    // A prime length needs a work area.
    Numbers<float> fresh(3, 1 << 16);
    STATUS(cufftPlan1d(&plan, 10'007, CUFFT_C2C, 1));
    print("prime", cufftExecC2C(plan, pairs(fresh), pairs(out), CUFFT_FORWARD), out);
    STATUS(cufftPlan2d(&plan, 12, 20, CUFFT_R2C));
    STATUS(cufftPlan2d(&back, 12, 20, CUFFT_C2R));
    print("real", cufftExecR2C(plan, fresh, pairs(out)), out);
    print("real back", cufftExecC2R(back, pairs(out), fresh), fresh);
    STATUS(cufftPlan3d(&plan, 4, 6, 8, CUFFT_Z2Z));
    print("double", cufftExecZ2Z(plan, pairs(wide_in), pairs(wide_out), CUFFT_FORWARD), wide_out);
    int n[] = {30}, in_embed[] = {40}, out_embed[] = {16};
    STATUS(cufftPlanMany(&plan, 1, n, in_embed, 2, 80, out_embed, 1, 16, CUFFT_D2Z, 3));
    STATUS(cufftPlanMany(&back, 1, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_Z2D, 3));
    print("many", cufftExecD2Z(plan, wide_in, pairs(wide_out)), wide_out);
    print("many back", cufftExecZ2D(back, pairs(wide_out), wide_in), wide_in);
}

void own_work_area() {
    Numbers<float> data(1, 1 << 16);
    cufftHandle plan = 0;
    std::size_t size = 0, again = 0, estimate = 0;
    long long n[] = {10'007};
    STATUS(cufftCreate(&plan));
    STATUS(cufftSetAutoAllocation(plan, 0));
    STATUS(cufftGetSize1d(plan, 10'007, CUFFT_C2C, 1, &estimate));
    STATUS(cufftMakePlanMany64(plan, 1, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1, &size));
    STATUS(cufftGetSize(plan, &again));
    std::printf("%d %d %d\n", size > 0, size == again, estimate >= size);
    STATUS(cufftEstimate2d(100, 100, CUFFT_C2C, &estimate));
    void* area = nullptr;
    cudaMalloc(&area, size);
    STATUS(cufftSetWorkArea(plan, area));
    print("forward", cufftExecC2C(plan, pairs(data), pairs(data), CUFFT_FORWARD), data);
    STATUS(cufftDestroy(plan));
    SHOW(cudaFree(area));
}

void captured_and_managed() {
    float* data = nullptr;
    cudaMallocManaged(&data, 128 * sizeof(float));
    for (int at = 0; at < 128; ++at) {
        data[at] = at == 2 ? 1 : 0;
    }
    cufftHandle plan = 0;
    cufftPlan1d(&plan, 64, CUFFT_C2C, 1);
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    STATUS(cufftSetStream(plan, stream));
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    STATUS(cufftExecC2C(plan, pairs(data), pairs(data), CUFFT_FORWARD));
    SHOW(cudaStreamEndCapture(stream, &graph));
    cudaGraphInstantiate(&instance, graph);
    cudaGraphLaunch(instance, stream);
    cudaGraphLaunch(instance, stream);
    SHOW(cudaStreamSynchronize(stream));
    std::printf("%.1f\n", data[126]);
}

void errors() {
    Numbers<float> data(1);
    cufftHandle plan = 0;
    int n[] = {4, 4, 4, 4};
    STATUS(cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
    STATUS(cufftPlan1d(&plan, 16, static_cast<cufftType>(1), 1));
    STATUS(cufftPlan1d(&plan, 16, CUFFT_C2C, -1));
    STATUS(cufftPlan2d(&plan, 16, -2, CUFFT_R2C));
    STATUS(cufftPlanMany(&plan, 4, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
    STATUS(cufftPlan1d(&plan, 16, CUFFT_C2C, 1));
    STATUS(cufftExecC2C(plan, pairs(data), pairs(data), CUFFT_FORWARD));
    STATUS(cufftExecC2C(plan, pairs(data), pairs(data), 0));
    STATUS(cufftExecC2C(plan, pairs(data.data + 1), pairs(data), CUFFT_FORWARD));
    STATUS(cufftExecR2C(plan, data, pairs(data)));
    STATUS(cufftDestroy(plan));
    STATUS(cufftExecC2C(plan, pairs(data), pairs(data), CUFFT_FORWARD));
    STATUS(cufftDestroy(plan));
    STATUS(cufftSetStream(12'345, nullptr));
    int version = 0;
    STATUS(cufftGetVersion(&version));
    std::printf("%d\n", version == CUFFT_VERSION);
    SHOW(cudaDeviceSynchronize());
}

} // namespace

int main(int argc, char** argv) {
    return play(argc, argv,
                {{"transforms", transforms},
                 {"own-work-area", own_work_area},
                 {"captured-and-managed", captured_and_managed},
                 {"errors", errors}});
}
