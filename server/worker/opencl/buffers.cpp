#include "server/worker/opencl/buffers.hpp"

#include "core/lab/pool_rules.hpp"

namespace warproom::gpu::opencl {
namespace {

/// What the host may do with a buffer is for the ICD to check.
constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;

} // namespace

void Buffers::refuse(std::size_t size, Outcome outcome, const std::string& reason) {
    if (!shortage_) {
        shortage_ = {outcome, "The program needs " + format_memory(size) + " of device memory" + reason};
    }
    throw Refused{size > share_ ? CL_INVALID_BUFFER_SIZE : CL_MEM_OBJECT_ALLOCATION_FAILURE};
}

void Buffers::create(Id id, cl_mem_flags flags, std::size_t size) {
    const cl_icd_dispatch& api = context_.api;
    check(!buffers_.contains(id), CL_INVALID_VALUE);
    if (size > share_ - held_) {
        refuse(size, Outcome::memory_limit,
               " for a buffer, but a run may hold " + format_memory(share_) + " and it has " +
                   format_memory(share_ - held_) + " left. Use less, or release what it no longer needs.");
    }
    Owned<cl_mem> buffer = make(api.clReleaseMemObject, api.clCreateBuffer, context_.handle.get(),
                                flags & kernel_access, size, nullptr);
    // A card's memory may hold another person's data. A CPU's has been this process's alone.
    if (!context_.is_cpu) {
        const cl_uint zero = 0;
        cl_command_queue queue = context_.own_queue.get();
        if (api.clEnqueueFillBuffer(queue, buffer.get(), &zero, size % sizeof zero == 0 ? sizeof zero : 1, 0,
                                    size, 0, nullptr, nullptr) != CL_SUCCESS ||
            api.clFinish(queue) != CL_SUCCESS) {
            refuse(size, Outcome::lab_failure,
                   ", which is within its share, but the device has less free. Run it again, and tell your "
                   "instructor if it goes on.");
        }
    }
    buffers_.emplace(id, Buffer{std::move(buffer), std::make_shared<const std::size_t>(size)});
    held_ += size;
}

void Buffers::load(Id id, std::size_t offset, ByteView content) {
    cl_command_queue queue = context_.own_queue.get();
    check(context_.api.clEnqueueWriteBuffer(queue, find(id), CL_TRUE, offset, content.size(), content.data(),
                                            0, nullptr, nullptr));
    // A blocking write may return once it has taken the bytes, and the program's queues do not wait for ours.
    check(context_.api.clFinish(queue));
    loaded_bytes_ += content.size();
}

void Buffers::create_part(Id id, Id whole, cl_mem_flags flags, std::size_t origin, std::size_t size) {
    check(!buffers_.contains(id), CL_INVALID_VALUE);
    const Buffer& parent = find_in(buffers_, whole, CL_INVALID_MEM_OBJECT);
    const cl_buffer_region region{origin, size};
    buffers_.emplace(
        id, Buffer{make(context_.api.clReleaseMemObject, context_.api.clCreateSubBuffer, parent.handle.get(),
                        flags & kernel_access, CL_BUFFER_CREATE_TYPE_REGION, &region),
                   parent.bytes});
}

void Buffers::release(Id id) {
    if (const auto entry = buffers_.extract(id); entry && entry.mapped().bytes.use_count() == 1) {
        held_ -= *entry.mapped().bytes;
    }
}

} // namespace warproom::gpu::opencl
