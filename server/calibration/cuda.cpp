#include "core/failure/failure.hpp"
#include "gpu/devices/cuda/cuda_device.hpp"
#include "gpu/devices/cuda/driver.hpp"
#include "server/calibration/measures.hpp"

namespace warproom::calibration {
namespace {

using namespace gpu;

/// Text, which the driver compiles for whatever GPU it has. A round is four independent multiply-adds.
constexpr const char* arithmetic_ptx = R"(.version 6.0
.target sm_50
.address_size 64
.visible .entry arithmetic(.param .u64 out, .param .u32 rounds) {
    .reg .f32 a, b, c, d, k;
    .reg .u32 left, id;
    .reg .u64 to;
    .reg .pred more;
    ld.param.u32 left, [rounds];
    mov.u32 id, %tid.x;
    cvt.rn.f32.u32 a, id;
    add.f32 b, a, 1.0;
    add.f32 c, a, 2.0;
    add.f32 d, a, 3.0;
    mov.f32 k, 0.5;
again:
    fma.rn.f32 a, a, k, k;
    fma.rn.f32 b, b, k, k;
    fma.rn.f32 c, c, k, k;
    fma.rn.f32 d, d, k, k;
    sub.u32 left, left, 1;
    setp.ne.u32 more, left, 0;
    @more bra again;
    add.f32 a, a, b;
    add.f32 c, c, d;
    add.f32 a, a, c;
    ld.param.u64 to, [out];
    cvta.to.global.u64 to, to;
    st.global.f32 [to], a;
    ret;
}
)";

void check(Status status, const char* action) {
    if (status != cudaSuccess) {
        throw Failure(Cause::no_device,
                      std::string(action) + " failed with CUDA error " + std::to_string(status) + ".");
    }
}

double measure_arithmetic(const Driver& driver, unsigned multiprocessors) {
    constexpr unsigned threads = 256;
    const unsigned blocks = 8 * multiprocessors;
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    driver.require(driver.cuModuleLoadData(&module, arithmetic_ptx), "The kernel could not be loaded");
    driver.require(driver.cuModuleGetFunction(&kernel, module, "arithmetic"), "The kernel was not found");
    const double rate = rounds_a_second([&](unsigned rounds) {
        Address out = heap_start;
        void* arguments[]{&out, &rounds};
        driver.require(
            driver.cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr),
            "The kernel could not be launched");
        driver.require(driver.cuCtxSynchronize(), "The kernel failed");
    });
    return rate * blocks * threads * 8 / 1e9;
}

} // namespace

Calibration measure_cuda(const std::string& key) {
    // Never closed, as in a worker: the process's exit frees it all.
    gpu::Device& device = *open_cuda_device(key).release();
    const Driver& driver = Driver::get();
    check(device.map(heap_start, 2 * buffer_bytes), "Allocating device memory");
    const auto staged = device.allocate_staging(buffer_bytes / 4);
    const auto repeat = [&](const auto& queue_copy) {
        return rounds_a_second([&](unsigned rounds) {
            for (unsigned round = 0; round < rounds; ++round) {
                driver.require(queue_copy(), "A copy could not be queued");
            }
            driver.require(driver.cuCtxSynchronize(), "A copy failed");
        });
    };
    check(device.synchronize(), "Clearing device memory");
    const double within = repeat([&] {
        return driver.cuMemcpyDtoDAsync(heap_start + buffer_bytes, heap_start, buffer_bytes, nullptr);
    });
    const double inward =
        repeat([&] { return driver.cuMemcpyHtoDAsync(heap_start, staged.data(), staged.size(), nullptr); });
    const int multiprocessors = device.facts().attributes.at(cudaDevAttrMultiProcessorCount);
    return {measure_arithmetic(driver, static_cast<unsigned>(multiprocessors)),
            within * 2 * buffer_bytes / 1e9, inward * static_cast<double>(staged.size()) / 1e9};
}

} // namespace warproom::calibration
