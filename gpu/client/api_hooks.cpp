// The hooks that the compiler's generated code calls, as crt/host_runtime.h and crt/device_functions.h
// declare them.

#include "gpu/client/session.hpp"

#include <cuda_runtime_api.h>

namespace warproom::gpu {
namespace {

struct Configuration {
    dim3 grid;
    dim3 block;
    std::size_t shared_bytes = 0;
    cudaStream_t stream = nullptr;
};

/// A stack, because a launch's arguments may themselves launch. It has no destructor, as launches may follow
/// the destruction of a thread's variables.
struct Configurations {
    std::array<Configuration, 16> entries;
    std::size_t count = 0;
};
thread_local Configurations configurations;

Module& module_of(void** handle) {
    return *reinterpret_cast<Module*>(handle);
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
    return reinterpret_cast<void**>(&ProgramCode::instance().add_module(wrapper));
}

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}

void __cudaUnregisterFatBinary(void** module) {
    ProgramCode::instance().remove_module(module_of(module));
}

void __cudaRegisterFunction(void** module, const char* host_function, char* /*device_function*/,
                            const char* name, int /*thread_limit*/, uint3*, uint3*, dim3*, dim3*, int*) {
    ProgramCode::instance().add_kernel(module_of(module), host_function, name);
}

void __cudaRegisterVar(void** module, char* host_variable, char* /*device_address*/, const char* name,
                       int is_extern, std::size_t size, int /*is_constant*/, int /*is_global*/) {
    module_of(module).variable_bytes += is_extern != 0 ? 0 : size;
    ProgramCode::instance().add_variable(module_of(module), host_variable, name);
}

// The host's code reads the variable through this pointer, once it has called __cudaInitModule.
void __cudaRegisterManagedVar(void** module, void** host_pointer, char* /*device_address*/, const char* name,
                              int /*is_extern*/, std::size_t size, int /*is_constant*/, int /*is_global*/) {
    module_of(module).managed_pointers.emplace_back(
        host_pointer, ProgramCode::instance().add_managed_variable(module_of(module), name, size));
}

char __cudaInitModule(void** module) {
    const Status status =
        Session::call_on(0, [&](Session& session) { adopt_managed_variables(session, module_of(module)); });
    // Even without a device, the program must live to be told so.
    for (const auto& [host_pointer, memory] : module_of(module).managed_pointers) {
        *host_pointer = memory;
    }
    return status == cudaSuccess ? 1 : 0;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, CUstream_st* stream) {
    if (configurations.count == configurations.entries.size()) {
        return Session::note_error(cudaErrorInvalidConfiguration);
    }
    configurations.entries[configurations.count++] = {grid, block, shared_bytes, stream};
    return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream) {
    if (configurations.count == 0) {
        return Session::note_error(cudaErrorMissingConfiguration);
    }
    const Configuration& top = configurations.entries[--configurations.count];
    *grid = top.grid;
    *block = top.block;
    *shared_bytes = top.shared_bytes;
    *static_cast<cudaStream_t*>(stream) = top.stream;
    return cudaSuccess;
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
    const Member* found = ProgramCode::instance().find_kernel(host_function);
    if (kernel == nullptr || found == nullptr) {
        return Session::note_error(kernel == nullptr ? cudaErrorInvalidValue
                                                     : cudaErrorInvalidDeviceFunction);
    }
    *kernel = reinterpret_cast<cudaKernel_t>(const_cast<Member*>(found));
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
    return cudaGetKernel(kernel, host_function);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

} // extern "C"
