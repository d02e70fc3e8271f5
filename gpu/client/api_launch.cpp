// The hooks that the compiler's generated code calls, as crt/host_runtime.h and crt/device_functions.h
// declare them, and launching.

#include "gpu/client/checked_run.hpp"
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

const KernelFacts& facts_of(Session& session, const Member& kernel) {
    auto& known = session.context().kernels;
    if (const auto found = known.find(kernel.index); found != known.end()) {
        return found->second;
    }
    KernelFacts facts;
    session.send(calls::find_kernel, &facts, KernelId{kernel.index}, session.symbol_of(kernel));
    for (const Parameter& parameter : facts.parameters) {
        require(std::uint64_t{parameter.offset} + parameter.size <= largest_call / 2,
                cudaErrorInvalidKernelImage);
    }
    return known[kernel.index] = std::move(facts);
}

/// Refuses what the driver would, so that the error comes at the launch although the launch is batched.
LaunchShape checked_shape(const Configuration& launch, const KernelFacts& kernel, const DeviceFacts& device) {
    const LaunchShape shape{{launch.grid.x, launch.grid.y, launch.grid.z},
                            {launch.block.x, launch.block.y, launch.block.z},
                            static_cast<std::uint32_t>(launch.shared_bytes)};
    const auto limit = [&](int attribute) {
        return static_cast<std::uint32_t>(device.attributes[attribute]);
    };
    for (int axis = 0; axis < 3; ++axis) {
        require(shape.grid[axis] > 0 && shape.grid[axis] <= limit(cudaDevAttrMaxGridDimX + axis) &&
                    shape.block[axis] > 0 && shape.block[axis] <= limit(cudaDevAttrMaxBlockDimX + axis),
                cudaErrorInvalidValue);
    }
    const std::uint32_t threads = shape.block[0] * shape.block[1] * shape.block[2];
    require(threads <= limit(cudaDevAttrMaxThreadsPerBlock), cudaErrorInvalidValue);
    if (threads > kernel.most_threads) {
        // Registers are handed out in eights, to whole groups of four warps.
        const std::uint32_t registers = (kernel.registers + 7) / 8 * 8 * ((threads + 127) / 128 * 128);
        const bool is_short_of_registers = registers > limit(cudaDevAttrMaxRegistersPerBlock);
        throw CallError{is_short_of_registers ? cudaErrorLaunchOutOfResources : cudaErrorInvalidValue};
    }
    require(launch.shared_bytes <= kernel.most_dynamic_shared_bytes, cudaErrorInvalidValue);
    return shape;
}

/// Valid until the next launch; the session's lock guards it.
ByteView pack_arguments(const KernelFacts& kernel, void** arguments) {
    static std::array<std::byte, largest_call / 2> packed;
    require(arguments != nullptr || kernel.parameters.empty(), cudaErrorInvalidValue);
    std::size_t size = 0;
    for (const Parameter& parameter : kernel.parameters) {
        std::memcpy(packed.data() + parameter.offset, *arguments++, parameter.size);
        size = std::max<std::size_t>(size, parameter.offset + parameter.size);
    }
    return {packed.data(), size};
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

// The host's code reads the variable through this pointer. With memory behind it the program lives to be
// told, by its first launch, that the variable is not supported.
void __cudaRegisterManagedVar(void** module, void** host_pointer, char* /*device_address*/,
                              const char* /*name*/, int /*is_extern*/, std::size_t size, int /*is_constant*/,
                              int /*is_global*/) {
    module_of(module).has_managed_variables = true;
    *host_pointer = std::calloc(1, size);
}

char __cudaInitModule(void** module) {
    if (module_of(module).has_managed_variables) {
        Session::unsupported(managed_variables_feature);
        return 0;
    }
    return 1;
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

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
    return Session::call([&](Session& session) {
        const Member* kernel = ProgramCode::instance().find_kernel(function);
        require(function != nullptr, cudaErrorInvalidDeviceFunction);
        require(kernel != nullptr, cudaErrorInvalidResourceHandle);
        const KernelFacts& facts = facts_of(session, *kernel);
        const LaunchShape shape = checked_shape({grid, block, shared_bytes}, facts, session.facts());
        session.send(calls::launch, KernelId{kernel->index}, shape, session.id_of(stream),
                     pack_arguments(facts, arguments));
        if (CheckedRun* check = CheckedRun::current()) {
            check->follow_kernel(session);
        }
        session.note_launch();
    });
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

} // extern "C"
