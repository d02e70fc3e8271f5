#pragma once

// Prints what OpenCL does, so that two platforms can be compared line by line.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#define SEE(expression) std::printf("%s = %lld\n", #expression, static_cast<long long>(expression))
/// For a call that makes something, and is given `&status`.
#define SEE_MADE(call) ((call), std::printf("%s gives %d\n", #call, status))

/// Gives no error of its own; the calls that follow then show theirs.
struct Bench {
    explicit Bench(cl_device_type type = CL_DEVICE_TYPE_ALL) {
        clGetPlatformIDs(1, &platform, nullptr);
        if (const cl_int error = clGetDeviceIDs(platform, type, 1, &device, nullptr)) {
            std::printf("no device: %d\n", error);
            std::exit(1);
        }
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
    }

    cl_mem buffer_of(std::vector<int> values, cl_mem_flags flags = 0) const {
        return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(int),
                              values.data(), nullptr);
    }
    cl_program program_of(const char* source) const {
        return clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    }
    /// A digest of its content, in which order counts.
    long long digest(cl_mem buffer) const {
        std::size_t size = 0;
        clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
        std::vector<int> values(size / sizeof(int));
        const cl_int error =
            clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values.data(), 0, nullptr, nullptr);
        return error != CL_SUCCESS ? error : digest(values);
    }
    static long long digest(const std::vector<int>& values) {
        unsigned sum = 0;
        for (const int value : values) {
            sum = sum * 31 + static_cast<unsigned>(value);
        }
        return sum;
    }

    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
};

/// The answer of one of the clGet...Info functions, or its error.
template <class Value, class Function, class... Arguments>
long long info(Function function, Arguments... arguments) {
    Value value{};
    const cl_int error = function(arguments..., sizeof value, &value, nullptr);
    return error != CL_SUCCESS ? error : static_cast<long long>(value);
}

template <class Function, class... Arguments>
std::string text(Function function, Arguments... arguments) {
    std::size_t size = 0;
    function(arguments..., 0, nullptr, &size);
    std::vector<char> value(size + 1);
    function(arguments..., size, value.data(), nullptr);
    return value.data();
}

std::vector<int> counting(std::size_t count);
void observe_memory(const Bench& bench);
