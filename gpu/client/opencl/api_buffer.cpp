// Buffers and sub-buffers.

#include "gpu/client/opencl/entries.hpp"

#include <ranges>

namespace warproom::gpu::opencl {
namespace {

constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags host_access = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags placement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void check_flags(cl_mem_flags flags, cl_mem_flags allowed) {
    const auto has_one_at_most = [flags](cl_mem_flags group) { return std::popcount(flags & group) <= 1; };
    check((flags & ~allowed) == 0 && has_one_at_most(kernel_access) && has_one_at_most(host_access) &&
              ((flags & CL_MEM_USE_HOST_PTR) == 0 || has_one_at_most(placement)),
          CL_INVALID_VALUE);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host) {
    const auto owner = Context::of(context).shared();
    check(size != 0, CL_INVALID_BUFFER_SIZE);
    check_flags(flags, kernel_access | host_access | placement);
    check((host != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0),
          CL_INVALID_HOST_PTR);
    const auto buffer = Buffer::make();
    buffer->context = owner;
    buffer->flags = flags != 0 ? flags : CL_MEM_READ_WRITE;
    buffer->size = size;
    buffer->host_pointer = (flags & CL_MEM_USE_HOST_PTR) != 0 ? static_cast<std::byte*>(host) : nullptr;
    session().ask(calls::create_buffer, buffer->id, flags, size);
    for (std::size_t done = 0; host != nullptr && done < size; done += transfer_chunk) {
        const ByteView part(static_cast<const std::byte*>(host) + done,
                            std::min(transfer_chunk, size - done));
        session().post(calls::load_buffer, buffer->id, done, part);
        session().count_copy(part.size(), 0);
        session().flush(false);
    }
    return buffer->give();
}

/// A sub-buffer may allow less than its buffer does, and inherits what it does not state.
cl_mem_flags inherit(cl_mem_flags own, cl_mem_flags whole) {
    const cl_mem_flags kernels = own & kernel_access;
    const cl_mem_flags host = own & host_access;
    check(kernels == 0 || (whole & kernel_access & ~(CL_MEM_READ_WRITE | kernels)) == 0, CL_INVALID_VALUE);
    check(host == 0 || host == CL_MEM_HOST_NO_ACCESS || (whole & host_access & ~host) == 0, CL_INVALID_VALUE);
    return (kernels != 0 ? kernels : whole & kernel_access) | (host != 0 ? host : whole & host_access) |
           (whole & placement);
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* details) {
    const auto whole = Buffer::of(handle).shared();
    check(!whole->whole, CL_INVALID_MEM_OBJECT);
    check_flags(flags, kernel_access | host_access);
    check(type == CL_BUFFER_CREATE_TYPE_REGION && details != nullptr, CL_INVALID_VALUE);
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(details);
    check(size != 0, CL_INVALID_BUFFER_SIZE);
    check(origin <= whole->size && size <= whole->size - origin, CL_INVALID_VALUE);
    const auto buffer = Buffer::make();
    buffer->context = whole->context;
    buffer->whole = whole;
    buffer->flags = inherit(flags, whole->flags);
    buffer->origin = origin;
    buffer->size = size;
    buffer->host_pointer = whole->host_pointer != nullptr ? whole->host_pointer + origin : nullptr;
    session().ask(calls::create_sub_buffer, buffer->id, whole->id, flags, origin, size);
    return buffer->give();
}

void get_buffer_info(cl_mem handle, cl_mem_info name, std::size_t room, void* into, std::size_t* size) {
    const Buffer& buffer = Buffer::of(handle);
    const Answer answer{room, into, size};
    switch (name) {
    case CL_MEM_TYPE:
        return answer(cl_mem_object_type{CL_MEM_OBJECT_BUFFER});
    case CL_MEM_FLAGS:
        return answer(buffer.flags);
    case CL_MEM_SIZE:
        return answer(buffer.size);
    case CL_MEM_HOST_PTR:
        return answer(buffer.host_pointer);
    case CL_MEM_MAP_COUNT:
        return answer(static_cast<cl_uint>(buffer.mappings.size()));
    case CL_MEM_REFERENCE_COUNT:
        return answer(buffer.references());
    case CL_MEM_CONTEXT:
        return answer(buffer.context->handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return answer(buffer.whole ? buffer.whole->handle() : nullptr);
    case CL_MEM_OFFSET:
        return answer(buffer.origin);
    default:
        throw Refused{CL_INVALID_VALUE};
    }
}

void set_destructor(cl_mem handle, void (*function)(cl_mem, void*), void* data) {
    Buffer& buffer = Buffer::of(handle);
    check(function != nullptr, CL_INVALID_VALUE);
    buffer.on_destruction.emplace_back([=] { function(handle, data); });
}

void get_image_formats(cl_context context, cl_mem_flags /*flags*/, cl_mem_object_type /*type*/,
                       cl_uint /*room*/, cl_image_format* /*into*/, cl_uint* count) {
    Context::of(context);
    if (count != nullptr) {
        *count = 0;
    }
}

} // namespace

Buffer::~Buffer() {
    for (std::function<void()>& callback : std::views::reverse(on_destruction)) {
        session().call_back(std::move(callback));
    }
}

std::byte* Buffer::host_view() {
    if (whole || host_pointer != nullptr) {
        return whole ? whole->host_view() + origin : host_pointer;
    }
    // Pages that are never mapped are never touched, and so cost nothing.
    constexpr std::size_t page = 4096;
    if (!own_view) {
        own_view.reset(std::aligned_alloc(page, (size + page - 1) / page * page));
    }
    check(own_view != nullptr, CL_MAP_FAILURE);
    return static_cast<std::byte*>(own_view.get());
}

PROVIDE(clCreateBuffer, create_buffer)
PROVIDE(clCreateSubBuffer, create_sub_buffer)
PROVIDE(clRetainMemObject, Buffer::retain)
PROVIDE(clReleaseMemObject, Buffer::release)
PROVIDE(clGetMemObjectInfo, get_buffer_info)
PROVIDE(clSetMemObjectDestructorCallback, set_destructor)
PROVIDE(clGetSupportedImageFormats, get_image_formats)

} // namespace warproom::gpu::opencl
