#include "gpu/devices/opencl/platforms.hpp"

#include "core/home/content_hash.hpp"
#include "core/protocol/secret.hpp"
#include "gpu/devices/opencl/vendors.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <map>

namespace warproom::gpu::opencl {
namespace {

constexpr std::uint64_t nvidia_vendor = 0x10DE;

std::string text_of(const Bytes& value) {
    return {reinterpret_cast<const char*>(value.data()),
            static_cast<std::size_t>(std::ranges::find(value, std::byte{}) - value.begin())};
}

std::vector<cl_platform_id> platforms_of(const std::string& library) {
    void* opened = ::dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* find = opened != nullptr ? ::dlsym(opened, "clGetExtensionFunctionAddress") : nullptr;
    if (find == nullptr) {
        return {};
    }
    const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(
        reinterpret_cast<void* (*)(const char*)>(find)("clIcdGetPlatformIDsKHR"));
    cl_uint count = 0;
    if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS || count == 0) {
        return {};
    }
    std::vector<cl_platform_id> platforms(count);
    return list(count, platforms.data(), nullptr) == CL_SUCCESS ? platforms : std::vector<cl_platform_id>();
}

std::vector<Device> devices_of(const std::string& library) {
    std::vector<Device> devices;
    for (cl_platform_id platform : platforms_of(library)) {
        const cl_icd_dispatch& api = **reinterpret_cast<const cl_icd_dispatch* const*>(platform);
        cl_uint count = 0;
        if (api.clGetDeviceIDs == nullptr ||
            api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) {
            continue;
        }
        std::vector<cl_device_id> ids(count);
        api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
        for (cl_device_id id : ids) {
            // Versions read "OpenCL 1.2 ...", and the worker needs calls of 1.2.
            if (const Device device{api, platform, id}; id != nullptr &&
                                                        device.number(CL_DEVICE_AVAILABLE) != 0 &&
                                                        device.text(CL_DEVICE_VERSION) >= "OpenCL 1.2") {
                devices.push_back(device);
            }
        }
    }
    return devices;
}

std::string platform_name(const Device& device) {
    try {
        return text_of(read_info(device.api.clGetPlatformInfo, device.platform, CL_PLATFORM_NAME));
    } catch (const Refused&) {
        return "OpenCL";
    }
}

std::string cuda_key_of(const Device& device) {
    std::string key = to_hex(device.fact(CL_DEVICE_UUID_KHR));
    if (device.number(CL_DEVICE_VENDOR_ID) != nvidia_vendor || key.size() != 2 * CL_UUID_SIZE_KHR) {
        return {};
    }
    for (const std::size_t dash : {20, 16, 12, 8}) {
        key.insert(dash, "-");
    }
    return "GPU-" + key;
}

/// The same under every platform that shows the card, where they say where it sits.
std::string identity_of(const Device& device) {
    if (std::string key = cuda_key_of(device); !key.empty()) {
        return key;
    }
    if (!device.is_cpu() && device.has_extension("cl_khr_pci_bus_info")) {
        return "PCI " + to_hex(device.fact(CL_DEVICE_PCI_BUS_INFO_KHR));
    }
    return platform_name(device) + "/" + device.text(CL_DEVICE_NAME);
}

std::vector<std::pair<Device, FoundDevice>> describe_devices_of(const std::string& library) {
    std::vector<std::pair<Device, FoundDevice>> described;
    std::map<std::string, int> twins;
    for (const Device& device : devices_of(library)) {
        const std::string identity = identity_of(device);
        const DeviceDescription description{
            .key = "opencl-" + content_hash(identity + " " + std::to_string(twins[identity]++)).substr(0, 12),
            .kind = DeviceKind::opencl,
            .name = device.text(CL_DEVICE_NAME),
            .memory_bytes = device.number(CL_DEVICE_GLOBAL_MEM_SIZE),
            .processors = static_cast<int>(device.number(CL_DEVICE_MAX_COMPUTE_UNITS)),
            .double_precision = device.has_extension("cl_khr_fp64"),
            .opencl = OpenclDescription{platform_name(device), device.is_cpu()}};
        described.emplace_back(device, FoundDevice{description, library, cuda_key_of(device)});
    }
    return described;
}

} // namespace

Bytes Device::fact(cl_device_info name) const {
    try {
        return read_info(api.clGetDeviceInfo, id, name);
    } catch (const Refused&) {
        return {};
    }
}

std::string Device::text(cl_device_info name) const {
    return text_of(fact(name));
}

std::uint64_t Device::number(cl_device_info name) const {
    Bytes value = fact(name);
    value.resize(sizeof(std::uint64_t));
    return wire::decode<std::uint64_t>(value);
}

bool Device::has_extension(const std::string& name) const {
    return (" " + text(CL_DEVICE_EXTENSIONS) + " ").find(" " + name + " ") != std::string::npos;
}

std::vector<FoundDevice> find_devices() {
    std::vector<FoundDevice> all;
    for (const std::string& library : vendor_libraries()) {
        for (const auto& [device, found] : describe_devices_of(library)) {
            const auto key_of = [](const FoundDevice& other) { return other.description.key; };
            if (std::ranges::count(all, found.description.key, key_of) == 0) {
                all.push_back(found);
            }
        }
    }
    return all;
}

Device open_device(const std::string& key) {
    for (const std::string& library : vendor_libraries()) {
        for (const auto& [device, found] : describe_devices_of(library)) {
            if (key == found.description.key || key == found.cuda_key || (key == "cpu" && device.is_cpu())) {
                return device;
            }
        }
    }
    throw Failure(Cause::no_device, "No OpenCL platform shows the device " + key +
                                        " any more. The admin must check its driver, and restart the node.");
}

} // namespace warproom::gpu::opencl
