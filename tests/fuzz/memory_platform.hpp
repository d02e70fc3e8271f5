#pragma once

// An OpenCL platform that runs no code. It touches all the memory that a real one would, and as late, so that
// the sanitizers see a size or a lifetime that the worker has got wrong.

#include "gpu/devices/opencl/platforms.hpp"

#include <functional>

namespace warproom::gpu::opencl::memory_platform {

using std::size_t;

/// Any object.
struct Thing {
    int polls_left = 0;
    std::function<void()> work;
};

inline Thing& thing(void* handle) {
    return *static_cast<Thing*>(handle);
}

inline void look_at(const void* memory, size_t size) {
    const Bytes copy(static_cast<const std::byte*>(memory), static_cast<const std::byte*>(memory) + size);
    static volatile std::byte sink;
    sink = copy.empty() ? sink : copy.back();
}

inline cl_int start(
    cl_command_queue queue, cl_uint count, const cl_event* after, cl_event* event,
    std::function<void()> work = [] {}) {
    look_at(queue, sizeof(Thing));
    for (cl_event earlier : std::span(after, count)) {
        look_at(earlier, sizeof(Thing));
    }
    if (event == nullptr) {
        work();
    } else {
        *event = reinterpret_cast<cl_event>(new Thing{.polls_left = 3, .work = std::move(work)});
    }
    return CL_SUCCESS;
}

template <class Made, class... Parameters>
void set_maker(Made (*&entry)(Parameters...)) {
    entry = [](Parameters...) { return reinterpret_cast<Made>(new Thing); };
}

template <class Handle>
void set_releaser(cl_int (*&entry)(Handle)) {
    entry = [](Handle handle) {
        delete &thing(handle);
        return CL_SUCCESS;
    };
}

template <class First, class... Rest>
void set_toucher(cl_int (*&entry)(First, Rest...)) {
    entry = [](First handle, Rest...) {
        look_at(handle, sizeof(Thing));
        return CL_SUCCESS;
    };
}

/// For a command that touches none of the worker's memory.
template <class... Parameters>
void set_command(cl_int (*&entry)(Parameters...)) {
    entry = [](Parameters... arguments) {
        constexpr size_t last = sizeof...(Parameters) - 1;
        const std::tuple all(arguments...);
        return start(get<0>(all), get<last - 2>(all), get<last - 1>(all), get<last>(all));
    };
}

inline void set_transfers(cl_icd_dispatch& api) {
    api.clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem, cl_bool, size_t offset, size_t size,
                                 void* into, auto... order) {
        return offset > 4096 ? CL_INVALID_VALUE : start(queue, order..., [=] { std::memset(into, 1, size); });
    };
    api.clEnqueueWriteBuffer = [](cl_command_queue queue, cl_mem, cl_bool, size_t offset, size_t size,
                                  const void* from, auto... order) {
        return offset > 4096 ? CL_INVALID_VALUE : start(queue, order..., [=] { look_at(from, size); });
    };
    api.clEnqueueReadBufferRect = [](cl_command_queue queue, cl_mem, cl_bool, const size_t*, const size_t*,
                                     const size_t* box, size_t, size_t, size_t, size_t, void* into,
                                     auto... order) {
        return start(queue, order...,
                     [into, size = box[0] * box[1] * box[2]] { std::memset(into, 1, size); });
    };
    api.clEnqueueWriteBufferRect = [](cl_command_queue queue, cl_mem, cl_bool, const size_t*, const size_t*,
                                      const size_t* box, size_t, size_t, size_t, size_t, const void* from,
                                      auto... order) {
        return start(queue, order..., [from, size = box[0] * box[1] * box[2]] { look_at(from, size); });
    };
}

inline cl_icd_dispatch make_api() {
    cl_icd_dispatch api{};
    const auto each = [](auto set, auto&... entries) { (set(entries), ...); };
    each([](auto& entry) { set_maker(entry); }, api.clCreateContext, api.clCreateCommandQueue,
         api.clCreateBuffer, api.clCreateSubBuffer, api.clCreateProgramWithSource,
         api.clCreateProgramWithBinary, api.clLinkProgram, api.clCreateKernel, api.clCreateUserEvent);
    each([](auto& entry) { set_releaser(entry); }, api.clReleaseContext, api.clReleaseCommandQueue,
         api.clReleaseMemObject, api.clReleaseProgram, api.clReleaseKernel, api.clReleaseEvent);
    each([](auto& entry) { set_toucher(entry); }, api.clGetDeviceInfo, api.clFlush, api.clFinish,
         api.clBuildProgram, api.clCompileProgram, api.clGetProgramInfo, api.clGetProgramBuildInfo,
         api.clGetKernelInfo, api.clGetKernelArgInfo, api.clGetKernelWorkGroupInfo, api.clSetUserEventStatus,
         api.clGetEventProfilingInfo);
    each([](auto& entry) { set_command(entry); }, api.clEnqueueBarrierWithWaitList,
         api.clEnqueueMarkerWithWaitList, api.clEnqueueCopyBuffer, api.clEnqueueCopyBufferRect,
         api.clEnqueueFillBuffer, api.clEnqueueNDRangeKernel);
    set_transfers(api);
    api.clSetKernelArg = [](cl_kernel kernel, cl_uint, size_t size, const void* value) {
        look_at(kernel, sizeof(Thing));
        look_at(value, value != nullptr ? size : 0);
        return CL_SUCCESS;
    };
    api.clGetEventInfo = [](cl_event handle, cl_event_info, size_t, void* status, size_t*) {
        Thing& event = thing(handle);
        if (--event.polls_left == 0) {
            event.work();
        }
        *static_cast<cl_int*>(status) = event.polls_left > 0 ? CL_RUNNING : CL_COMPLETE;
        return CL_SUCCESS;
    };
    return api;
}

inline Device device() {
    static const cl_icd_dispatch api = make_api();
    static Thing itself;
    return {api, nullptr, reinterpret_cast<cl_device_id>(&itself)};
}

} // namespace warproom::gpu::opencl::memory_platform
