#include "server/worker/opencl/facts.hpp"

#include <algorithm>

namespace warproom::gpu::opencl {
namespace {

/// These add to the language of kernels, and need no call of their own.
constexpr const char* forwarded_extensions[] = {"cl_khr_byte_addressable_store",
                                                "cl_khr_global_int32_base_atomics",
                                                "cl_khr_global_int32_extended_atomics",
                                                "cl_khr_local_int32_base_atomics",
                                                "cl_khr_local_int32_extended_atomics",
                                                "cl_khr_int64_base_atomics",
                                                "cl_khr_int64_extended_atomics",
                                                "cl_khr_fp16",
                                                "cl_khr_fp64",
                                                "cl_amd_fp64",
                                                "cl_amd_media_ops",
                                                "cl_amd_media_ops2",
                                                "cl_amd_printf",
                                                "cl_nv_compiler_options",
                                                "cl_nv_device_attribute_query",
                                                "cl_nv_pragma_unroll"};

/// Of cl_nv_device_attribute_query.
constexpr cl_device_info last_nvidia_fact = 0x400A;

Bytes terminated(const std::string& text) {
    const ByteView bytes = std::as_bytes(std::span(text.c_str(), text.size() + 1));
    return {bytes.begin(), bytes.end()};
}

std::string extensions_of(const Device& device) {
    std::string list;
    for (const char* extension : forwarded_extensions) {
        if (device.has_extension(extension)) {
            list += (list.empty() ? "" : " ") + std::string(extension);
        }
    }
    return list;
}

} // namespace

std::vector<Fact> forwarded_facts(const Device& device, std::uint64_t share_bytes) {
    std::map<cl_device_info, Bytes> facts;
    const auto take = [&](cl_device_info first, cl_device_info last) {
        for (cl_device_info name = first; name <= last; ++name) {
            if (Bytes value = device.fact(name); !value.empty()) {
                facts[name] = std::move(value);
            }
        }
    };
    take(CL_DEVICE_TYPE, CL_DEVICE_PRINTF_BUFFER_SIZE);
    if (device.has_extension("cl_nv_device_attribute_query")) {
        take(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, last_nvidia_fact);
    }
    for (const cl_device_info absent :
         {CL_DEVICE_IMAGE_SUPPORT, CL_DEVICE_MAX_READ_IMAGE_ARGS, CL_DEVICE_MAX_WRITE_IMAGE_ARGS,
          CL_DEVICE_MAX_SAMPLERS, CL_DEVICE_HOST_UNIFIED_MEMORY, CL_DEVICE_PARTITION_MAX_SUB_DEVICES}) {
        facts[absent] = wire::encode(cl_uint{0});
    }
    for (const cl_device_info absent :
         {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_WIDTH,
          CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,
          CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, CL_DEVICE_PARENT_DEVICE, CL_DEVICE_PARTITION_PROPERTIES,
          CL_DEVICE_PARTITION_AFFINITY_DOMAIN, CL_DEVICE_PARTITION_TYPE}) {
        facts[absent] = wire::encode(cl_ulong{0});
    }
    for (const cl_device_info memory : {CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_MAX_MEM_ALLOC_SIZE}) {
        facts[memory] = wire::encode(std::min(device.number(memory), share_bytes));
    }
    facts.erase(CL_DEVICE_PLATFORM);
    facts[CL_DEVICE_EXECUTION_CAPABILITIES] = wire::encode(cl_device_exec_capabilities{CL_EXEC_KERNEL});
    facts[CL_DEVICE_BUILT_IN_KERNELS] = terminated("");
    facts[CL_DEVICE_EXTENSIONS] = terminated(extensions_of(device));
    facts[CL_DEVICE_VERSION] = terminated("OpenCL 1.2 Warproom");
    facts[CL_DEVICE_OPENCL_C_VERSION] = terminated("OpenCL C 1.2 Warproom");

    std::vector<Fact> list;
    list.reserve(facts.size());
    for (auto& [name, value] : facts) {
        list.push_back({name, std::move(value)});
    }
    return list;
}

} // namespace warproom::gpu::opencl
