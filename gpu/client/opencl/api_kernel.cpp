// Kernels and launches. Only the device can judge an argument or a launch, so the first of each form waits
// for its verdict, and those like it are batched.

#include "gpu/client/opencl/entries.hpp"
#include "gpu/client/opencl/events.hpp"

#include <algorithm>
#include <sstream>

namespace warproom::gpu::opencl {
namespace {

using std::size_t;

std::shared_ptr<Kernel> make_kernel(const std::shared_ptr<Program>& program, const std::string& name) {
    auto kernel = Kernel::make();
    kernel->program = program;
    kernel->counted = program->kernels;
    session().ask(calls::create_kernel, kernel->id, program->id, name);
    return kernel;
}

cl_kernel create_kernel(cl_program program, const char* name) {
    const auto owner = Program::of(program).shared();
    check(name != nullptr, CL_INVALID_VALUE);
    return make_kernel(owner, name)->give();
}

void create_all_kernels(cl_program handle, cl_uint room, cl_kernel* into, cl_uint* count) {
    const auto program = Program::of(handle).shared();
    Bytes listed;
    session().ask(calls::get_info, &listed, {Topic::program, program->id, CL_PROGRAM_KERNEL_NAMES});
    listed.emplace_back();
    std::istringstream list(reinterpret_cast<const char*>(listed.data()));
    std::vector<std::string> names;
    for (std::string name; std::getline(list, name, ';');) {
        names.push_back(name);
    }
    check(into == nullptr || room >= names.size(), CL_INVALID_VALUE);
    std::vector<std::shared_ptr<Kernel>> kernels;
    for (size_t index = 0; into != nullptr && index < names.size(); ++index) {
        kernels.push_back(make_kernel(program, names[index]));
    }
    for (const auto& kernel : kernels) {
        *into++ = kernel->give();
    }
    if (count != nullptr) {
        *count = static_cast<cl_uint>(names.size());
    }
}

/// A value that is the address of a living buffer is that buffer: no number is so by chance.
Argument argument_of(size_t size, const void* value) {
    if (value == nullptr) {
        return NoValue{size};
    }
    check(size <= largest_call, CL_INVALID_ARG_SIZE);
    const auto* first = static_cast<const std::byte*>(value);
    if (void* handle = nullptr; size == sizeof handle) {
        std::memcpy(&handle, value, size);
        if (const Buffer* buffer = Buffer::find(handle)) {
            return static_cast<Id>(buffer->id);
        }
    }
    return Bytes(first, first + size);
}

void set_argument(cl_kernel handle, cl_uint index, size_t size, const void* value) {
    const auto kernel = Kernel::of(handle).shared();
    const Argument argument = argument_of(size, value);
    // Zeros may be a null buffer, which says nothing of whether other bytes will do.
    const auto* bytes = std::get_if<Bytes>(&argument);
    const bool is_zero = bytes != nullptr && size == sizeof(cl_mem) && *bytes == Bytes(size);
    const Bytes form = wire::encode(std::array<size_t, 4>{index, size, argument.index(), is_zero ? 1U : 0U});
    session().post(calls::set_argument, kernel->id, index, argument);
    if (!kernel->accepted.contains(form)) {
        session().ask(calls::confirm);
        kernel->accepted.insert(form);
    }
    if (value == nullptr) {
        kernel->local_sizes[index] = size;
    }
}

/// Only the size of local memory changes with the arguments.
Bytes ask_about(Kernel& kernel, Topic topic, cl_uint name, cl_uint argument = 0) {
    const Question question{topic, kernel.id, name, argument};
    const Bytes key = wire::encode(question);
    if (name == CL_KERNEL_LOCAL_MEM_SIZE || !kernel.answers.contains(key)) {
        Bytes value;
        session().ask(calls::get_info, &value, question);
        kernel.answers[key] = std::move(value);
    }
    return kernel.answers[key];
}

void get_kernel_info(cl_kernel handle, cl_kernel_info name, size_t room, void* into, size_t* size) {
    const auto kernel = Kernel::of(handle).shared();
    const Answer answer{room, into, size};
    switch (name) {
    case CL_KERNEL_REFERENCE_COUNT:
        return answer(kernel->references());
    case CL_KERNEL_CONTEXT:
        return answer(kernel->program->context->handle());
    case CL_KERNEL_PROGRAM:
        return answer(kernel->program->handle());
    default:
        return answer.bytes(ask_about(*kernel, Topic::kernel, name));
    }
}

void get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room, void* into,
                       size_t* size) {
    Answer{room, into, size}.bytes(ask_about(*Kernel::of(kernel).shared(), Topic::argument, name, index));
}

void get_work_group_info(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name, size_t room,
                         void* into, size_t* size) {
    const auto kernel = Kernel::of(handle).shared();
    check(device == nullptr || device == the_device(), CL_INVALID_DEVICE);
    Answer{room, into, size}.bytes(ask_about(*kernel, Topic::work_group, name));
}

/// What decides whether the device takes a launch. Empty if its very sizes might.
std::optional<Bytes> form_of(const Kernel& kernel, const Range& range) {
    // A GPU may have room for no more groups than this along its second and third dimensions.
    constexpr size_t most_groups = 65535;
    for (size_t axis = 0; axis < range.dimensions; ++axis) {
        const size_t global = range.global[axis];
        const size_t local = range.local ? (*range.local)[axis] : 1;
        if (global == 0 || local == 0 || global % local != 0 || range.offset[axis] > INT32_MAX ||
            global > INT32_MAX || (axis != 0 && global / local > most_groups)) {
            return std::nullopt;
        }
    }
    Bytes form = wire::encode(Range{.dimensions = range.dimensions, .local = range.local});
    for (const auto& [index, size] : kernel.local_sizes) {
        wire::write(form, size);
    }
    return form;
}

void launch(Submission submission, cl_kernel handle, const Range& range) {
    const auto kernel = Kernel::of(handle).shared();
    check(kernel->program->context.get() == &submission.context(), CL_INVALID_CONTEXT);
    const std::optional<Bytes> form = form_of(*kernel, range);
    session().post(calls::launch, submission.next(), kernel->id, range);
    if (!form || !kernel->accepted.contains(*form)) {
        submission.confirm();
        if (form && submission.last().status >= CL_COMPLETE) {
            kernel->accepted.insert(*form);
        }
    }
    submission.finish();
}

void launch_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                  const size_t* global, const size_t* local, cl_uint count, const cl_event* after,
                  cl_event* event) {
    Submission submission(queue, CL_COMMAND_NDRANGE_KERNEL, {count, after, event});
    check(dimensions >= 1 && dimensions <= Triple().size(), CL_INVALID_WORK_DIMENSION);
    check(global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE);
    const auto triple = [dimensions](const size_t* given) {
        Triple values{};
        std::copy_n(given, given != nullptr ? dimensions : 0, values.begin());
        return values;
    };
    launch(std::move(submission), kernel,
           {dimensions, triple(offset), triple(global),
            local != nullptr ? std::optional(triple(local)) : std::nullopt});
}

void launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* after,
                 cl_event* event) {
    launch({queue, CL_COMMAND_TASK, {count, after, event}}, kernel, {.global = {1}, .local = Triple{1}});
}

} // namespace

PROVIDE(clCreateKernel, create_kernel)
PROVIDE(clCreateKernelsInProgram, create_all_kernels)
PROVIDE(clRetainKernel, Kernel::retain)
PROVIDE(clReleaseKernel, Kernel::release)
PROVIDE(clSetKernelArg, set_argument)
PROVIDE(clGetKernelInfo, get_kernel_info)
PROVIDE(clGetKernelArgInfo, get_argument_info)
PROVIDE(clGetKernelWorkGroupInfo, get_work_group_info)
PROVIDE(clEnqueueNDRangeKernel, launch_range)
PROVIDE(clEnqueueTask, launch_task)

} // namespace warproom::gpu::opencl
