#include "gpu/devices/cuda/modules.hpp"

#include "gpu/devices/cuda/handles.hpp"
#include "gpu/devices/image.hpp"

#include <algorithm>
#include <utility>

namespace warproom::gpu {

Status Modules::load(ModuleId module, ByteView image) {
    // The driver is told no size, and would believe the header's.
    ImageHeader header;
    std::memcpy(static_cast<void*>(&header), image.data(), std::min(image.size(), sizeof header));
    if (image.size() < sizeof header || header.magic != cuda_image_magic ||
        header.header_size > image.size() || header.content_size > image.size() - header.header_size ||
        modules_.contains(module)) {
        return cudaErrorInvalidKernelImage;
    }
    CUmodule loaded = nullptr;
    const CUresult result = driver_.cuModuleLoadData(&loaded, image.data());
    if (result == CUDA_SUCCESS) {
        modules_[module] = loaded;
    }
    return status_of(result);
}

Status Modules::find_kernel(KernelFacts& facts, KernelId kernel, ModuleId module, const std::string& name) {
    CUfunction function = nullptr;
    if (const Status status = with_handle(modules_, module, [&](CUmodule handle) {
            return driver_.cuModuleGetFunction(&function, handle, name.c_str());
        })) {
        return status == cudaErrorSymbolNotFound ? cudaErrorInvalidDeviceFunction : status;
    }
    std::size_t offset = 0;
    std::size_t size = 0;
    while (driver_.cuFuncGetParamInfo(function, facts.parameters.size(), &offset, &size) == CUDA_SUCCESS) {
        facts.parameters.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)});
    }
    const auto attribute = [&](CUfunction_attribute which) {
        int value = 0;
        driver_.cuFuncGetAttribute(&value, which, function);
        return static_cast<std::uint32_t>(value);
    };
    facts.most_threads = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    facts.most_dynamic_shared_bytes = attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    facts.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
    facts.shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    facts.constant_bytes = attribute(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
    facts.local_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    facts.ptx_version = attribute(CU_FUNC_ATTRIBUTE_PTX_VERSION);
    facts.binary_version = attribute(CU_FUNC_ATTRIBUTE_BINARY_VERSION);
    facts.shared_carveout =
        static_cast<std::int32_t>(attribute(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT));
    facts.required_cluster = {attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                              attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                              attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
    kernels_[kernel] = {function, facts.parameters};
    return cudaSuccess;
}

Status Modules::find_variable(Variable& variable, ModuleId module, const std::string& name) {
    CUdeviceptr address = 0;
    const Status status = with_handle(modules_, module, [&](CUmodule handle) {
        return driver_.cuModuleGetGlobal(&address, &variable.size, handle, name.c_str());
    });
    variable.address = address;
    if (status == cudaSuccess) {
        variables_[address] = variable.size;
    }
    return status == cudaErrorSymbolNotFound ? cudaErrorInvalidSymbol : status;
}

bool Modules::holds(Address address, std::uint64_t size) const {
    const auto after = variables_.upper_bound(address);
    if (after == variables_.begin()) {
        return false;
    }
    const auto [start, length] = *std::prev(after);
    return size <= length && address - start <= length - size;
}

Status Modules::set_attribute(KernelId kernel, std::uint32_t attribute, std::int32_t value) {
    if (attribute >= CU_FUNC_ATTRIBUTE_MAX) {
        return cudaErrorInvalidValue;
    }
    return with_handle(kernels_, kernel, [&](const Kernel& found) {
        return driver_.cuFuncSetAttribute(found.function, static_cast<CUfunction_attribute>(attribute),
                                          value);
    });
}

Status Modules::occupancy(std::int32_t& blocks, KernelId kernel, std::uint32_t threads,
                          std::uint32_t shared_bytes) {
    return with_handle(kernels_, kernel, [&](const Kernel& found) {
        return driver_.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, found.function,
                                                                   static_cast<int>(threads), shared_bytes);
    });
}

Status Modules::launch(KernelId kernel, const LaunchShape& shape, CUstream stream, ByteView arguments) {
    std::size_t size = arguments.size();
    void* packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, const_cast<std::byte*>(arguments.data()),
                      CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    return with_handle(kernels_, kernel, [&](const Kernel& found) {
        return driver_.cuLaunchKernel(found.function, shape.grid[0], shape.grid[1], shape.grid[2],
                                      shape.block[0], shape.block[1], shape.block[2], shape.shared_bytes,
                                      stream, nullptr, size == 0 ? nullptr : packed);
    });
}

Status Modules::launch_with(const LaunchOptions& options, KernelId kernel, const LaunchShape& shape,
                            CUstream stream, ByteView arguments) {
    std::array<CUlaunchAttribute, 2> attributes{};
    unsigned count = 0;
    if (options.is_cooperative) {
        attributes[count].id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
        attributes[count++].value.cooperative = 1;
    }
    if (options.cluster[0] != 0) {
        attributes[count].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
        attributes[count++].value.clusterDim = {options.cluster[0], options.cluster[1], options.cluster[2]};
    }
    const CUlaunchConfig configuration{shape.grid[0],     shape.grid[1],  shape.grid[2],      shape.block[0],
                                       shape.block[1],    shape.block[2], shape.shared_bytes, stream,
                                       attributes.data(), count};
    return with_handle(kernels_, kernel, [&](const Kernel& found) {
        // A cooperative launch takes its arguments only one by one.
        std::vector<void*> each;
        for (const Parameter& parameter : found.parameters) {
            if (parameter.offset + parameter.size > arguments.size()) {
                return CUDA_ERROR_INVALID_VALUE;
            }
            each.push_back(const_cast<std::byte*>(arguments.data()) + parameter.offset);
        }
        return driver_.cuLaunchKernelEx(&configuration, found.function, each.data(), nullptr);
    });
}

Status Modules::clear() {
    FirstFailure check;
    for (const auto& [id, module] : std::exchange(modules_, {})) {
        check(driver_.cuModuleUnload(module));
    }
    kernels_.clear();
    variables_.clear();
    return check.status;
}

} // namespace warproom::gpu
