// The runtime functions that launch a kernel, or ask about one.

#include "gpu/calls/libraries/entry_points.hpp"
#include "gpu/client/session.hpp"

#include <cuda_runtime_api.h>

namespace warproom::gpu {
namespace {

cudaError_t launch(const LaunchRequest& request, cudaStream_t stream) {
    return Session::call([&](Session& session) { submit(session, stream, make_launch(session, request)); });
}

/// Empty when they ask for nothing that a plain launch does not do.
std::optional<LaunchOptions> options_in(std::span<const cudaLaunchAttribute> attributes) {
    LaunchOptions options;
    for (const cudaLaunchAttribute& attribute : attributes) {
        const cudaLaunchAttributeValue& value = attribute.val;
        if (attribute.id == cudaLaunchAttributeCooperative) {
            options.is_cooperative = value.cooperative != 0;
        } else if (attribute.id == cudaLaunchAttributeClusterDimension) {
            options.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
        } else if (attribute.id == cudaLaunchAttributeProgrammaticEvent ||
                   attribute.id == cudaLaunchAttributeLaunchCompletionEvent ||
                   attribute.id == cudaLaunchAttributeDeviceUpdatableKernelNode) {
            throw CallError{Session::unsupported("A launch attribute with an event or a graph node")};
        }
    }
    return options.is_cooperative || options.cluster[0] != 0 ? std::optional(options) : std::nullopt;
}

/// Calls `use(session, kernel)` if `result` is a pointer.
template <class Use>
cudaError_t ask(const void* result, const void* function, const Use& use) {
    return Session::call([&](Session& session) {
        require(result != nullptr);
        use(session, kernel_named(function));
    });
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;
using std::size_t;

extern "C" {

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    return launch({function, grid, block, arguments, shared_bytes}, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
    return launch({function, grid, block, arguments, shared_bytes, LaunchOptions{.is_cooperative = true}},
                  stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how, const void* function, void** arguments) {
    return Session::call([&](Session& session) {
        require(how != nullptr && (how->attrs != nullptr || how->numAttrs == 0));
        submit(session, how->stream,
               make_launch(session, {function, how->gridDim, how->blockDim, arguments, how->dynamicSmemBytes,
                                     options_in({how->attrs, how->numAttrs})}));
    });
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
    return ask(name, function, [&](Session&, const Member& kernel) { *name = kernel.name.c_str(); });
}

cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset, size_t* size) {
    return ask(offset, function, [&](Session& session, const Member& kernel) {
        const std::vector<Parameter>& parameters = facts_of(session, kernel).parameters;
        require(index < parameters.size());
        *offset = parameters[index].offset;
        if (size != nullptr) {
            *size = parameters[index].size;
        }
    });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    return ask(attributes, function, [&](Session& session, const Member& kernel) {
        const KernelFacts& facts = facts_of(session, kernel);
        *attributes = {.sharedSizeBytes = facts.shared_bytes,
                       .constSizeBytes = facts.constant_bytes,
                       .localSizeBytes = facts.local_bytes,
                       .maxThreadsPerBlock = static_cast<int>(facts.most_threads),
                       .numRegs = static_cast<int>(facts.registers),
                       .ptxVersion = static_cast<int>(facts.ptx_version),
                       .binaryVersion = static_cast<int>(facts.binary_version),
                       .maxDynamicSharedSizeBytes = static_cast<int>(facts.most_dynamic_shared_bytes),
                       .preferredShmemCarveout = facts.shared_carveout,
                       .requiredClusterWidth = static_cast<int>(facts.required_cluster[0]),
                       .requiredClusterHeight = static_cast<int>(facts.required_cluster[1]),
                       .requiredClusterDepth = static_cast<int>(facts.required_cluster[2])};
    });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    return Session::call([&](Session& session) {
        const Member& kernel = kernel_named(function);
        // Libraries set this one before every launch.
        const auto shared_bytes = static_cast<int>(facts_of(session, kernel).most_dynamic_shared_bytes);
        if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value != shared_bytes) {
            session.send(calls::set_kernel_attribute, KernelId{kernel.index}, attribute, value);
            session.context().kernels.erase(kernel.index);
        }
    });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache preference) {
    return Session::call([&](Session&) {
        kernel_named(function);
        require(preference <= cudaFuncCachePreferEqual);
    });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig) {
    return Session::call([&](Session&) { kernel_named(function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags) {
    return ask(blocks, function, [&](Session& session, const Member& kernel) {
        require(flags <= cudaOccupancyDisableCachingOverride);
        *blocks = occupancy_of(session, kernel, threads, shared_bytes);
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, 0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* function, int blocks,
                                                      int threads) {
    return ask(shared_bytes, function, [&](Session& session, const Member& kernel) {
        require(blocks > 0 && occupancy_of(session, kernel, threads, 0) >= blocks);
        size_t enough = 0;
        for (size_t too_much = facts_of(session, kernel).most_dynamic_shared_bytes + size_t{1};
             too_much - enough > 1;) {
            const size_t middle = (enough + too_much) / 2;
            (occupancy_of(session, kernel, threads, middle) >= blocks ? enough : too_much) = middle;
        }
        *shared_bytes = enough;
    });
}

int __cudaWarproomDevice() {
    return Devices::current();
}

void __cudaWarproomChoose(int device) {
    Devices::choose(device);
}

cudaError_t __cudaWarproomWork(const char* function, cudaStream_t stream, warproom::ByteView arguments) {
    return Session::call([&](Session& session) {
        LibraryWork work{function, {arguments.begin(), arguments.end()}};
        session.context().host_memory.admit(session, work.arguments, 1);
        submit(session, stream, std::move(work));
    });
}

cudaError_t __cudaWarproomSet(const char* function, warproom::ByteView arguments) {
    return Session::call(
        [&](Session& session) { session.send(calls::library_setting, function, arguments); });
}

cudaError_t __cudaWarproomAsk(const char* function, warproom::ByteView arguments, warproom::Bytes* answer) {
    return Session::call(
        [&](Session& session) { session.send(calls::library_question, answer, function, arguments); });
}

} // extern "C"
