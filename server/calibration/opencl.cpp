#include "core/failure/failure.hpp"
#include "gpu/devices/opencl/platforms.hpp"
#include "server/calibration/measures.hpp"

namespace warproom::calibration {
namespace {

/// A round is sixteen independent multiply-adds.
constexpr const char* arithmetic_source = R"(
kernel void arithmetic(global float* out, uint rounds) {
    float16 x = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + (float)get_global_id(0);
    for (uint round = 0; round < rounds; ++round) {
        x = mad(x, 0.5f, 0.5f);
    }
    const float8 eight = x.lo + x.hi;
    out[get_global_id(0)] = dot(eight.lo, eight.hi);
})";

void check(cl_int status, const char* action) {
    if (status != CL_SUCCESS) {
        throw Failure(Cause::no_device,
                      std::string(action) + " failed with OpenCL error " + std::to_string(status) + ".");
    }
}

} // namespace

// Nothing is released: the process's exit frees it all.
Calibration measure_opencl(const std::string& key) {
    const gpu::opencl::Device device = gpu::opencl::open_device(key);
    const cl_icd_dispatch& api = device.api;
    cl_int status = CL_SUCCESS;
    const auto made = [&](auto handle, const char* action) {
        check(status, action);
        return handle;
    };
    const cl_context_properties properties[]{CL_CONTEXT_PLATFORM,
                                             reinterpret_cast<cl_context_properties>(device.platform), 0};
    cl_context context =
        made(api.clCreateContext(properties, 1, &device.id, nullptr, nullptr, &status), "Making a context");
    cl_command_queue queue = made(api.clCreateCommandQueue(context, device.id, 0, &status), "Making a queue");
    const auto allocate = [&] {
        return made(api.clCreateBuffer(context, CL_MEM_READ_WRITE, buffer_bytes, nullptr, &status),
                    "Allocating memory");
    };
    cl_mem first = allocate();
    cl_mem second = allocate();
    const auto repeat = [&](const auto& queue_copy) {
        return rounds_a_second([&](unsigned rounds) {
            for (unsigned round = 0; round < rounds; ++round) {
                check(queue_copy(), "Queuing a copy");
            }
            check(api.clFinish(queue), "A copy");
        });
    };
    const std::vector<char> host(buffer_bytes, 1);
    const double inward = repeat([&] {
        return api.clEnqueueWriteBuffer(queue, first, CL_FALSE, 0, buffer_bytes, host.data(), 0, nullptr,
                                        nullptr);
    });
    const double within = repeat([&] {
        return api.clEnqueueCopyBuffer(queue, first, second, 0, 0, buffer_bytes, 0, nullptr, nullptr);
    });

    const char* source = arithmetic_source;
    cl_program program =
        made(api.clCreateProgramWithSource(context, 1, &source, nullptr, &status), "Making a program");
    check(api.clBuildProgram(program, 1, &device.id, "", nullptr, nullptr), "Building the kernel");
    cl_kernel kernel = made(api.clCreateKernel(program, "arithmetic", &status), "Finding the kernel");
    const std::size_t items = std::min<std::size_t>(2048 * device.number(CL_DEVICE_MAX_COMPUTE_UNITS),
                                                    buffer_bytes / sizeof(float));
    check(api.clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&first)),
          "Setting an argument");
    const double rate = rounds_a_second([&](cl_uint rounds) {
        check(api.clSetKernelArg(kernel, 1, sizeof rounds, &rounds), "Setting an argument");
        check(api.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr),
              "The launch");
        check(api.clFinish(queue), "The kernel");
    });
    return {rate * static_cast<double>(items) * 32 / 1e9, within * 2 * buffer_bytes / 1e9,
            inward * buffer_bytes / 1e9};
}

} // namespace warproom::calibration
