#pragma once

#include "gpu/calls/opencl/table.hpp"
#include "gpu/devices/opencl/platforms.hpp"

#include <memory>

namespace warproom::gpu::opencl {

/// One reference to an object of the vendor's library, with the function that gives it up.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// Calls one of the clCreate... functions, given all but its last argument. Throws Refused.
template <class Handle, class Create, class... Arguments>
Owned<Handle> make(cl_int (*release)(Handle), Create create, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    Owned<Handle> made(create(arguments..., &status), release);
    check(status);
    return made;
}

/// Throws Refused.
template <class Table>
auto& find_in(Table& table, Id id, cl_int if_missing) {
    const auto found = table.find(id);
    check(found != table.end(), if_missing);
    return found->second;
}

/// A worker's one context, which stands for all of a program's. It is made before any run, as on a GPU that
/// takes longer than most programs do.
struct Context {
    /// Throws Refused.
    explicit Context(const Device& opened)
        : device(opened), api(opened.api), is_cpu(opened.is_cpu()), handle(create(opened)),
          own_queue(make(api.clReleaseCommandQueue, api.clCreateCommandQueue, handle.get(), device.id, 0)) {}

    Device device;
    const cl_icd_dispatch& api;
    bool is_cpu;
    Owned<cl_context> handle;
    Owned<cl_command_queue> own_queue; ///< fills new buffers

private:
    static Owned<cl_context> create(const Device& opened) {
        const cl_context_properties properties[]{CL_CONTEXT_PLATFORM,
                                                 reinterpret_cast<cl_context_properties>(opened.platform), 0};
        return make(opened.api.clReleaseContext, opened.api.clCreateContext, properties, 1, &opened.id,
                    nullptr, nullptr);
    }
};

} // namespace warproom::gpu::opencl
