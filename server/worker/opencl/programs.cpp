#include "server/worker/opencl/programs.hpp"

namespace warproom::gpu::opencl {
namespace {

/// Only what OpenCL 1.2 defines is asked, as another question might take its buffer for a list of pointers.
void require_among(cl_uint name, cl_uint first, cl_uint last) {
    check(name >= first && name <= last, CL_INVALID_VALUE);
}

} // namespace

void Programs::create(Id id, const std::string& source) {
    const char* text = source.c_str();
    programs_.insert_or_assign(id, make(api_.clReleaseProgram, api_.clCreateProgramWithSource,
                                        context_.handle.get(), 1, &text, nullptr));
}

void Programs::load(Id id, ByteView binary) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    programs_.insert_or_assign(id,
                               make(api_.clReleaseProgram, api_.clCreateProgramWithBinary,
                                    context_.handle.get(), 1, &context_.device.id, &size, &bytes, nullptr));
}

void Programs::build(Id id, const std::string& options) {
    check(api_.clBuildProgram(program(id), 0, nullptr, options.empty() ? nullptr : options.c_str(), nullptr,
                              nullptr));
}

void Programs::compile(Id id, const std::string& options, const std::vector<Header>& headers) {
    std::vector<cl_program> contents;
    std::vector<const char*> names;
    for (const Header& header : headers) {
        contents.push_back(program(header.program));
        names.push_back(header.name.c_str());
    }
    check(api_.clCompileProgram(program(id), 0, nullptr, options.empty() ? nullptr : options.c_str(),
                                static_cast<cl_uint>(headers.size()),
                                headers.empty() ? nullptr : contents.data(),
                                headers.empty() ? nullptr : names.data(), nullptr, nullptr));
}

void Programs::link(bool& is_made, Id id, const std::string& options, const std::vector<Id>& parts) {
    std::vector<cl_program> inputs;
    inputs.reserve(parts.size());
    for (const Id part : parts) {
        inputs.push_back(program(part));
    }
    cl_int status = CL_SUCCESS;
    Owned<cl_program> linked(
        api_.clLinkProgram(context_.handle.get(), 0, nullptr, options.empty() ? nullptr : options.c_str(),
                           static_cast<cl_uint>(inputs.size()), inputs.data(), nullptr, nullptr, &status),
        api_.clReleaseProgram);
    is_made = linked != nullptr;
    if (is_made) {
        programs_.insert_or_assign(id, std::move(linked));
    }
    check(status);
}

void Programs::create_kernel(Id id, Id program_id, const std::string& name) {
    kernels_.insert_or_assign(
        id, Kernel{make(api_.clReleaseKernel, api_.clCreateKernel, program(program_id), name.c_str())});
}

bool Programs::takes_buffer(Kernel& kernel, cl_uint index) const {
    const auto [entry, is_new] = kernel.is_known_to_take_a_buffer.try_emplace(index, false);
    if (cl_kernel_arg_address_qualifier space = 0;
        is_new && api_.clGetKernelArgInfo(kernel.handle.get(), index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                          sizeof space, &space, nullptr) == CL_SUCCESS) {
        entry->second = space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    }
    return entry->second;
}

void Programs::set_argument(Id id, cl_uint index, const Argument& argument) {
    Kernel& kernel = find_in(kernels_, id, CL_INVALID_KERNEL);
    if (const Id* buffer = std::get_if<Id>(&argument)) {
        cl_mem handle = buffers_.find(*buffer);
        check(api_.clSetKernelArg(kernel.handle.get(), index, sizeof(cl_mem), &handle));
        kernel.buffers[index] = *buffer;
        return;
    }
    if (const Bytes* value = std::get_if<Bytes>(&argument)) {
        // Some libraries would follow whatever is given in place of a buffer.
        check(value->size() != sizeof(cl_mem) || wire::decode<std::uintptr_t>(*value) == 0 ||
                  !takes_buffer(kernel, index),
              CL_INVALID_MEM_OBJECT);
        check(!value->empty(), CL_INVALID_ARG_SIZE);
        check(api_.clSetKernelArg(kernel.handle.get(), index, value->size(), value->data()));
    } else {
        check(api_.clSetKernelArg(kernel.handle.get(), index, std::get<NoValue>(argument).size, nullptr));
    }
    kernel.buffers.erase(index);
}

cl_kernel Programs::kernel_to_launch(Id id) const {
    const Kernel& kernel = find_in(kernels_, id, CL_INVALID_KERNEL);
    for (const auto& [index, buffer] : kernel.buffers) {
        buffers_.find(buffer);
    }
    return kernel.handle.get();
}

Bytes Programs::binary_of(cl_program built) const {
    std::size_t size = 0;
    check(api_.clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    Bytes binary(size);
    if (std::byte* into = binary.data(); size != 0) {
        check(api_.clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof into, &into, nullptr));
    }
    return binary;
}

void Programs::get_info(Bytes& answer, const Question& question) {
    const auto& [topic, subject, name, argument] = question;
    switch (topic) {
    case Topic::program:
        require_among(name, CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_KERNEL_NAMES);
        answer = name == CL_PROGRAM_BINARIES ? binary_of(program(subject))
                                             : read_info(api_.clGetProgramInfo, program(subject), name);
        return;
    case Topic::build:
        require_among(name, CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_BINARY_TYPE);
        answer = read_info(api_.clGetProgramBuildInfo, program(subject), context_.device.id, name);
        return;
    case Topic::kernel:
        require_among(name, CL_KERNEL_FUNCTION_NAME, CL_KERNEL_ATTRIBUTES);
        answer = read_info(api_.clGetKernelInfo, kernel(subject), name);
        return;
    case Topic::work_group:
        require_among(name, CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_GLOBAL_WORK_SIZE);
        answer = read_info(api_.clGetKernelWorkGroupInfo, kernel(subject), context_.device.id, name);
        return;
    case Topic::argument:
        require_among(name, CL_KERNEL_ARG_ADDRESS_QUALIFIER, CL_KERNEL_ARG_NAME);
        answer = read_info(api_.clGetKernelArgInfo, kernel(subject), argument, name);
        return;
    }
    throw Refused{CL_INVALID_VALUE};
}

void Programs::release(Id id) {
    kernels_.erase(id);
    programs_.erase(id);
}

} // namespace warproom::gpu::opencl
