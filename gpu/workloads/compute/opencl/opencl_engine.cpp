#include "gpu/workloads/compute/opencl/opencl_engine.hpp"

#include "gpu/workloads/sort/passes.hpp"
#include "gpu/workloads/sort/sort.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <utility>

namespace warproom::compute {
namespace {

template <auto Release>
struct Releaser {
    void operator()(auto handle) const { Release(handle); }
};
template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;
using Event = Owned<cl_event, clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;
using Program = Owned<cl_program, clReleaseProgram>;

void check(cl_int status, Reason reason = Reason::ended) {
    switch (status) {
    case CL_SUCCESS:
        return;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
        throw DeviceFailure(Reason::out_of_memory,
                            "The device has too little memory left for this run. Use a "
                            "smaller input, or close some buffers.");
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
    case CL_INVALID_GLOBAL_WORK_SIZE:
        throw DeviceFailure(Reason::refused,
                            "The device cannot launch the kernel in groups of that size. Use "
                            "smaller ones, or those that the kernel requires.");
    case CL_INVALID_ARG_SIZE:
        throw DeviceFailure(Reason::refused,
                            "A number is not of the size of its parameter. Give a float for a "
                            "float, and a double for a double.");
    default:
        throw DeviceFailure(reason, "OpenCL reported error " + std::to_string(status) + ".");
    }
}

/// For OpenCL's functions that give their status through their last parameter.
template <class Function, class... Arguments>
auto create(Function function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    const auto handle = function(arguments..., &status);
    check(status);
    return handle;
}

template <class Answer, class Function, class... Arguments>
Answer query(Function function, Arguments... arguments) {
    Answer answer{};
    if constexpr (std::same_as<Answer, std::string>) {
        std::size_t size = 0;
        check(function(arguments..., 0, nullptr, &size));
        answer.resize(size);
        check(function(arguments..., size, answer.data(), nullptr));
        answer.resize(std::min(answer.find('\0'), size));
    } else {
        check(function(arguments..., sizeof answer, &answer, nullptr));
    }
    return answer;
}

Parameter parameter_of(cl_kernel kernel, cl_uint index) {
    const auto space = query<cl_kernel_arg_address_qualifier>(clGetKernelArgInfo, kernel, index,
                                                              CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const auto type = query<std::string>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    const std::map<std::string, Parameter> known{
        {"int*", Parameter::ints},         {"uint*", Parameter::ints},
        {"float*", Parameter::floats},     {"double*", Parameter::doubles},
        {"int", Parameter::int32},         {"uint", Parameter::int32},
        {"long", Parameter::int64},        {"ulong", Parameter::int64},
        {"float", Parameter::float32},     {"double", Parameter::float64},
        {"char", Parameter::unsupported},  {"uchar", Parameter::unsupported},
        {"short", Parameter::unsupported}, {"ushort", Parameter::unsupported}};
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        return Parameter::unsupported;
    }
    const auto found = known.find(type);
    return found != known.end()                     ? found->second
           : space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Parameter::any_number
                                                    : Parameter::any_buffer;
}

class OpenclEngine : public Engine {
public:
    OpenclEngine(std::string label, Tuning tuning) : label_(std::move(label)) {
        cl_platform_id platform = nullptr;
        check(clGetPlatformIDs(1, &platform, nullptr), Reason::unavailable);
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device_, nullptr), Reason::unavailable);
        context_.reset(create(clCreateContext, nullptr, 1, &device_, nullptr, nullptr));
        queue_.reset(create(clCreateCommandQueue, context_.get(), device_, CL_QUEUE_PROFILING_ENABLE));
        is_like_cpu_ = tuning == Tuning::by_device
                           ? (fact<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0
                           : tuning == Tuning::for_cpu;
    }

    Description describe() override { return {Backend::opencl, label_, fact<std::string>(CL_DEVICE_NAME)}; }

    Memory allocate(std::size_t bytes) override {
        Owned<cl_mem, clReleaseMemObject> buffer(
            create(clCreateBuffer, context_.get(), CL_MEM_READ_WRITE, bytes, nullptr));
        const cl_int zero = 0;
        check(clEnqueueFillBuffer(queue_.get(), buffer.get(), &zero, sizeof zero, 0, bytes, 0, nullptr,
                                  nullptr));
        check(clFinish(queue_.get()));
        const Memory memory{reinterpret_cast<std::uint64_t>(buffer.get())};
        buffers_[memory] = std::move(buffer);
        return memory;
    }
    void release(Memory memory) override { buffers_.erase(memory); }
    void write(Memory memory, std::size_t offset, std::span<const std::byte> from) override {
        check(clEnqueueWriteBuffer(queue_.get(), buffers_.at(memory).get(), CL_TRUE, offset, from.size(),
                                   from.data(), 0, nullptr, nullptr));
    }
    void read(Memory memory, std::size_t offset, std::span<std::byte> into) override {
        check(clEnqueueReadBuffer(queue_.get(), buffers_.at(memory).get(), CL_TRUE, offset, into.size(),
                                  into.data(), 0, nullptr, nullptr));
    }

    double sort(Element element, Memory keys, std::uint32_t count) override {
        // OpenCL promises local memory for a tile, but not for its gaps.
        const bool has_room = fact<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE) >= 40 * 1024;
        const int size = static_cast<int>(count);
        const int floats = element == Element::float32 ? 1 : 0;
        const auto pass = [&](const char* name, std::size_t groups, const std::vector<Value>& values) {
            const std::size_t group = is_like_cpu_ ? 1 : SORT_THREADS;
            const std::size_t items = groups * group;
            enqueue(bundled(is_like_cpu_ ? sort_opencl_source_for_cpus : sort_opencl_source,
                            has_room ? "" : "-DSORT_GAP=0", name),
                    1, &items, &group, values);
        };
        launch_sort_passes(
            count,
            [&](std::size_t groups, bool is_last) {
                pass("sort_tiles", groups, {keys, size, floats, is_last ? floats : 0});
            },
            [&](std::size_t groups, int low, int steps, bool begins_stage) {
                pass("step_across", groups, {keys, size, low, steps, begins_stage ? 1 : 0});
            },
            [&](std::size_t groups, bool is_last) {
                pass("merge_tiles", groups, {keys, size, is_last ? floats : 0});
            });
        return finish();
    }

    double multiply(Element element, Memory a, Memory b, Memory c, Shape shape) override {
        const bool is_double = element == Element::float64;
        if (is_double && fact<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) == 0) {
            throw DeviceFailure(Reason::unavailable, label_ +
                                                         " has no double precision. Use floats, or set "
                                                         "WARPROOM_NEEDS=double to get a device that has.");
        }
        const auto parts = [&](std::size_t rows, std::size_t columns) {
            return ((shape.rows - 1) / rows + 1) * ((shape.columns - 1) / columns + 1);
        };
        std::string options = is_double ? "-DREAL=double" : "-DREAL=float";
        std::size_t group = 1;
        std::size_t items = 0;
        if (is_like_cpu_) {
            const std::size_t width = is_double ? 8 : 16;
            options += " -DHEIGHT=6 -DWIDTH=" + std::to_string(width);
            items = parts(6, width);
        } else {
            const std::size_t squares = parts(128, 128) >= fact<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) ? 2 : 1;
            options += " -DSQUARES=" + std::to_string(squares);
            group = 256;
            items = parts(squares * 64, squares * 64) * group;
        }
        enqueue(bundled(matmul_opencl_source, options, "multiply"), 1, &items, &group,
                {a, b, c, static_cast<int>(shape.rows), static_cast<int>(shape.inner),
                 static_cast<int>(shape.columns)});
        return finish();
    }

    Compiled compile(const std::string& name, const std::string& source) override {
        const Program program = build(source, "-cl-kernel-arg-info", name);
        cl_int status = CL_SUCCESS;
        OwnedKernel kernel(clCreateKernel(program.get(), name.c_str(), &status));
        if (status == CL_INVALID_KERNEL_NAME) {
            throw DeviceFailure(Reason::does_not_compile, "The source has no kernel named " + name +
                                                              ". Declare it '__kernel void " + name + "'.");
        }
        check(status);
        Compiled compiled{Kernel{users_.size()}};
        const auto count = query<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS);
        for (cl_uint index = 0; index < count; ++index) {
            compiled.parameters.push_back(parameter_of(kernel.get(), index));
        }
        users_.push_back(std::move(kernel));
        return compiled;
    }

    double launch(Kernel kernel, const Range& range, const std::vector<Value>& values) override {
        std::array<std::size_t, 3> items{};
        std::array<std::size_t, 3> group{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            group[axis] = std::max(range.group[axis], 1U);
            items[axis] = ((range.size[axis] - 1) / group[axis] + 1) * group[axis];
        }
        enqueue(users_.at(static_cast<std::size_t>(kernel)).get(), range.dimensions, items.data(),
                range.group[0] != 0 ? group.data() : nullptr, values);
        return finish();
    }

private:
    template <class Answer>
    Answer fact(cl_device_info name) const {
        return query<Answer>(clGetDeviceInfo, device_, name);
    }

    Program build(const std::string& source, const std::string& options, const std::string& name) {
        const char* text = source.c_str();
        Program program(create(clCreateProgramWithSource, context_.get(), 1, &text, nullptr));
        const cl_int status = clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
        if (status == CL_BUILD_PROGRAM_FAILURE) {
            throw DeviceFailure(
                Reason::does_not_compile,
                "The OpenCL C source of " + name + " did not compile.\n" +
                    query<std::string>(clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG));
        }
        check(status);
        return program;
    }

    /// Built when it is first needed.
    cl_kernel bundled(const char* source, const std::string& options, const std::string& name) {
        OwnedKernel& kernel = kernels_[name + options];
        if (!kernel) {
            Program& program = programs_[{source, options}];
            program = program ? std::move(program) : build(source, options + " -w", name);
            kernel.reset(create(clCreateKernel, program.get(), name.c_str()));
        }
        return kernel.get();
    }

    void enqueue(cl_kernel kernel, cl_uint dimensions, const std::size_t* items, const std::size_t* group,
                 const std::vector<Value>& values) {
        // A Memory has the bits of its cl_mem.
        for (cl_uint index = 0; index < values.size(); ++index) {
            check(std::visit(
                [&](const auto& value) { return clSetKernelArg(kernel, index, sizeof value, &value); },
                values[index]));
        }
        cl_event event = nullptr;
        check(clEnqueueNDRangeKernel(queue_.get(), kernel, dimensions, nullptr, items, group, 0, nullptr,
                                     &event));
        events_.emplace_back(event);
    }

    /// The seconds of the kernels since the last call. A platform may compile between them, which is left
    /// out.
    double finish() {
        const std::vector<Event> events = std::exchange(events_, {});
        check(clFinish(queue_.get()));
        cl_ulong nanoseconds = 0;
        for (const Event& event : events) {
            check(query<cl_int>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS));
            nanoseconds += query<cl_ulong>(clGetEventProfilingInfo, event.get(), CL_PROFILING_COMMAND_END) -
                           query<cl_ulong>(clGetEventProfilingInfo, event.get(), CL_PROFILING_COMMAND_START);
        }
        return static_cast<double>(nanoseconds) * 1e-9;
    }

    std::string label_;
    cl_device_id device_ = nullptr;
    bool is_like_cpu_ = false;
    Owned<cl_context, clReleaseContext> context_;
    Owned<cl_command_queue, clReleaseCommandQueue> queue_;
    std::map<Memory, Owned<cl_mem, clReleaseMemObject>> buffers_;
    std::map<std::pair<const char*, std::string>, Program> programs_;
    std::map<std::string, OwnedKernel> kernels_;
    std::vector<OwnedKernel> users_;
    std::vector<Event> events_;
};

} // namespace

std::unique_ptr<Engine> make_opencl_engine(const Placed& placed, Tuning tuning) {
    return std::make_unique<OpenclEngine>(placed.label, tuning);
}

} // namespace warproom::compute
