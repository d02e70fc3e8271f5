#include "observer.hpp"

#include <atomic>
#include <thread>

namespace {

using std::size_t;

// One kernel does everything, as each costs PoCL most of a second.
constexpr const char* source = R"(
#include "step.h"
kernel void reverse(global int* values, local int* shared, int2 terms) {
    const size_t me = get_local_id(0);
    shared[me] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = shared[get_local_size(0) - 1 - me] * terms.x + STEP;
    if (get_global_id(0) == terms.y) printf("kernel says %d\n", shared[0]);
})";

cl_int launch(cl_command_queue queue, cl_kernel kernel, size_t global, size_t local, cl_event after = nullptr,
              cl_event* event = nullptr) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &local, after != nullptr ? 1 : 0,
                                  after != nullptr ? &after : nullptr, event);
}

void set_arguments(cl_kernel kernel, cl_mem values, cl_int2 terms) {
    SEE(clSetKernelArg(kernel, 0, sizeof(cl_mem), &values));
    SEE(clSetKernelArg(kernel, 1, 64 * sizeof(int), nullptr));
    SEE(clSetKernelArg(kernel, 2, sizeof terms, &terms));
}

void observe_failed_builds(const Bench& bench) {
    cl_int status = 0;
    cl_program broken = bench.program_of("kernel void f() {\n\n  no_such_name = 1; }");
    SEE_MADE(clCreateKernel(broken, "f", &status));
    SEE(clBuildProgram(broken, 0, nullptr, nullptr, nullptr, nullptr));
    SEE(info<cl_build_status>(clGetProgramBuildInfo, broken, bench.device, CL_PROGRAM_BUILD_STATUS));
    const std::string log = text(clGetProgramBuildInfo, broken, bench.device, CL_PROGRAM_BUILD_LOG);
    SEE(log.find(":3:3: ") < log.find("no_such_name"));
    SEE(clBuildProgram(broken, 0, nullptr, "-no-such-option", nullptr, nullptr));
    SEE(clBuildProgram(broken, 1, nullptr, nullptr, nullptr, nullptr));
    const auto* junk = reinterpret_cast<const unsigned char*>("this is no binary, of any platform");
    const size_t size = 32;
    cl_device_id device = bench.device;
    SEE_MADE(clCreateProgramWithBinary(bench.context, 1, &device, &size, &junk, nullptr, &status));
}

cl_kernel observe_kernel(const Bench& bench) {
    cl_int status = 0;
    cl_program program = bench.program_of(source);
    static int builds = 0;
    SEE(clBuildProgram(
        program, 0, nullptr, "-I headers -D BASE=5 -cl-kernel-arg-info", [](cl_program, void*) { ++builds; },
        nullptr));
    SEE(builds);
    SEE(text(clGetProgramInfo, program, CL_PROGRAM_SOURCE) == source);
    SEE_MADE(clCreateKernel(program, "missing", &status));
    cl_kernel kernel = nullptr;
    SEE(clCreateKernelsInProgram(program, 1, &kernel, nullptr));
    SEE(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    std::puts(text(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME).c_str());
    std::puts(text(clGetKernelArgInfo, kernel, 2, CL_KERNEL_ARG_TYPE_NAME).c_str());
    SEE(info<size_t>(clGetKernelWorkGroupInfo, kernel, bench.device, CL_KERNEL_WORK_GROUP_SIZE));
    SEE(launch(bench.queue, kernel, 256, 64));
    SEE(clSetKernelArg(kernel, 3, sizeof status, &status));
    SEE(clSetKernelArg(kernel, 2, sizeof status, &status));
    SEE(clSetKernelArg(kernel, 1, sizeof status, &status));
    SEE(clSetKernelArg(kernel, 1, 0, nullptr));

    cl_mem values = bench.buffer_of(counting(256));
    set_arguments(kernel, values, {{2, -1}});
    for (int round = 0; round < 3; ++round) { // a launch like an earlier one is not answered
        SEE(launch(bench.queue, kernel, 256, 64));
        SEE(launch(bench.queue, kernel, 250, 64));
        SEE(launch(bench.queue, kernel, 1 << 20, 1 << 20));
    }
    const size_t sizes[4]{};
    SEE(clEnqueueNDRangeKernel(bench.queue, kernel, 4, nullptr, sizes, nullptr, 0, nullptr, nullptr));
    SEE(bench.digest(values));

    auto size = static_cast<size_t>(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    std::vector<unsigned char> binary(size);
    const unsigned char* bytes = binary.data();
    SEE(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr));
    cl_program loaded =
        clCreateProgramWithBinary(bench.context, 1, &bench.device, &size, &bytes, nullptr, &status);
    SEE(clBuildProgram(loaded, 0, nullptr, nullptr, nullptr, nullptr));
    cl_kernel again = clCreateKernel(loaded, "reverse", nullptr);
    set_arguments(again, values, {{3, 70}});
    static_cast<void>(std::fflush(stdout));
    launch(bench.queue, again, 256, 64);
    SEE(clFinish(bench.queue));
    SEE(bench.digest(values));
    return kernel;
}

void observe_linking(const Bench& bench) {
    cl_int status = 0;
    cl_program header = bench.program_of("int twice(int);");
    const char* name = "twice.h";
    cl_program parts[]{
        bench.program_of("#include \"twice.h\"\nkernel void f(global int* v) { *v = twice(*v); }"),
        bench.program_of("int twice(int x) { return 2 * x; }")};
    for (cl_program part : parts) {
        SEE(clCompileProgram(part, 0, nullptr, nullptr, 1, &header, &name, nullptr, nullptr));
    }
    cl_program linked =
        clLinkProgram(bench.context, 0, nullptr, nullptr, 2, parts, nullptr, nullptr, &status);
    SEE(status);
    std::puts(text(clGetProgramInfo, linked, CL_PROGRAM_KERNEL_NAMES).c_str());
}

void observe_events(const Bench& bench, cl_kernel kernel) {
    cl_mem values = bench.buffer_of(counting(256));
    set_arguments(kernel, values, {{2, -1}});
    cl_command_queue loose =
        clCreateCommandQueue(bench.context, bench.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr);
    cl_event gate = clCreateUserEvent(bench.context, nullptr);
    cl_event ran = nullptr;
    cl_event read = nullptr;
    std::vector<int> host(256);
    SEE(launch(bench.queue, kernel, 256, 64, gate, &ran));
    SEE(clEnqueueReadBuffer(loose, values, CL_FALSE, 0, 1024, host.data(), 1, &ran, &read));
    static std::atomic<long long> told = 0;
    const auto tell = [](cl_event, cl_int status, void*) { told = CL_COMMAND_USER + status; };
    SEE(clSetEventCallback(ran, CL_COMPLETE, tell, nullptr));
    SEE(clSetEventCallback(ran, CL_QUEUED, tell, nullptr));
    SEE(info<cl_int>(clGetEventInfo, ran, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_RUNNING);
    SEE(info<cl_ulong>(clGetEventProfilingInfo, ran, CL_PROFILING_COMMAND_END));
    SEE(clSetUserEventStatus(ran, CL_COMPLETE));
    SEE(clSetUserEventStatus(gate, CL_RUNNING));
    // One thread waits for what only another can let happen.
    std::thread opener([gate] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        clSetUserEventStatus(gate, CL_COMPLETE);
    });
    SEE(clWaitForEvents(1, &read));
    opener.join();
    SEE(Bench::digest(host));
    SEE(clSetUserEventStatus(gate, CL_COMPLETE));
    while (told == 0) {
        std::this_thread::yield();
    }
    SEE(told);
    SEE(info<cl_command_type>(clGetEventInfo, read, CL_EVENT_COMMAND_TYPE));
    SEE(info<cl_ulong>(clGetEventProfilingInfo, read, CL_PROFILING_COMMAND_END));
    const auto time = [&](cl_profiling_info name) {
        return info<cl_ulong>(clGetEventProfilingInfo, ran, name);
    };
    SEE(0 < time(CL_PROFILING_COMMAND_QUEUED) &&
        time(CL_PROFILING_COMMAND_QUEUED) < time(CL_PROFILING_COMMAND_START));
    SEE(time(CL_PROFILING_COMMAND_START) < time(CL_PROFILING_COMMAND_END));

    cl_event marker = nullptr;
    SEE(launch(loose, kernel, 256, 64));
    SEE(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
    SEE(clEnqueueMarkerWithWaitList(loose, 0, nullptr, &marker));
    clFlush(loose);
    while (info<cl_int>(clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE) {
        std::this_thread::yield();
    }
    SEE(bench.digest(values));
    SEE(clWaitForEvents(0, nullptr));

    gate = clCreateUserEvent(bench.context, nullptr);
    SEE(launch(loose, kernel, 256, 64, gate, &ran));
    SEE(clSetUserEventStatus(gate, -1));
    SEE(clWaitForEvents(1, &ran));
    SEE(bench.digest(values));
    SEE(clReleaseCommandQueue(loose));
}

void conform() {
    const Bench bench;
    cl_int status = 0;
    cl_device_id device = bench.device;
    std::puts(text(clGetDeviceInfo, device, CL_DEVICE_NAME).c_str());
    SEE(clGetDeviceIDs(bench.platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, nullptr));
    SEE(clGetDeviceIDs(bench.platform, CL_DEVICE_TYPE_ALL, 0, &device, nullptr));
    SEE(info<cl_uint>(clGetDeviceInfo, device, 0x7777));
    SEE_MADE(clCreateCommandQueue(bench.context, device, 1 << 20, &status));
    SEE(info<cl_uint>(clGetContextInfo, bench.context, CL_CONTEXT_NUM_DEVICES));
    observe_memory(bench);
    observe_failed_builds(bench);
    observe_linking(bench);
    observe_events(bench, observe_kernel(bench));
}

/// Runs the body of a kernel once.
void run_body(const std::string& body) {
    const Bench bench;
    const std::string whole = "kernel void f(volatile global int* v) {" + body + "}";
    cl_program program = bench.program_of(whole.c_str());
    SEE(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "f", nullptr);
    cl_mem values = bench.buffer_of({1});
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &values);
    clEnqueueTask(bench.queue, kernel, 0, nullptr, nullptr);
    const long long result = bench.digest(values);
    SEE(result);
    std::exit(result < 0 ? 1 : 0);
}

void test_limits() {
    const Bench bench;
    cl_int status = 0;
    const size_t large = size_t{100} << 20;
    SEE(info<cl_ulong>(clGetDeviceInfo, bench.device, CL_DEVICE_GLOBAL_MEM_SIZE) >> 20);
    cl_mem first = clCreateBuffer(bench.context, 0, large, nullptr, nullptr);
    SEE_MADE(clCreateBuffer(bench.context, 0, large, nullptr, &status));
    clReleaseMemObject(first);
    SEE_MADE(clCreateBuffer(bench.context, 0, large, nullptr, &status));
    SEE(info<cl_bool>(clGetDeviceInfo, bench.device, CL_DEVICE_IMAGE_SUPPORT));
    SEE_MADE(clCreateSampler(bench.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &status));
    std::exit(1);
}

} // namespace

/// It releases only what it observes being released.
extern "C" int __lsan_is_turned_off() { // NOLINT(readability-identifier-naming)
    return 1;
}

int main(int argc, char** argv) {
    const std::string scenario = argc > 1 ? argv[1] : "conform";
    if (scenario == "conform") {
        conform();
    } else if (scenario == "limits") {
        test_limits();
    } else if (scenario == "cpu" || scenario == "gpu") {
        const Bench bench(scenario == "cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
        std::puts(text(clGetDeviceInfo, bench.device, CL_DEVICE_NAME).c_str());
    } else {
        run_body(scenario);
    }
}
