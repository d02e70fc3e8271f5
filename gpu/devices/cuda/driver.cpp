#include "gpu/devices/cuda/driver.hpp"

#include "gpu/devices/cuda/cuda_device.hpp"

#include <dlfcn.h>

namespace warproom::gpu {
namespace {

// In two steps, so that cuda.h first turns a name into its current version, as in cuMemGetInfo_v2.
#define WARPROOM_QUOTE(name) #name
#define WARPROOM_SYMBOL(name) WARPROOM_QUOTE(name)

// A driver serves every toolkit of its major version, but cuFuncGetParamInfo came only with 12.4.
constexpr int least_driver_version = CUDA_VERSION >= 13000 ? CUDA_VERSION / 1000 * 1000 : 12040;
constexpr const char* least_driver = CUDA_VERSION >= 13000 ? "580" : "550";

Failure driver_too_old() {
    return {Cause::no_device, "NVIDIA's driver here is too old for CUDA " +
                                  std::to_string(CUDA_VERSION / 1000) + ". Install driver " + least_driver +
                                  " or later."};
}

template <class Function>
void resolve(void* library, const char* name, Function& function) {
    function = reinterpret_cast<Function>(::dlsym(library, name));
    if (function == nullptr) {
        throw driver_too_old();
    }
}

Driver open_driver() {
    void* library = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
        throw Failure(Cause::no_device, "NVIDIA's driver is not installed: there is no libcuda.so.1.");
    }
    Driver driver;
#define WARPROOM_RESOLVE(name) resolve(library, WARPROOM_SYMBOL(name), driver.name);
    WARPROOM_DRIVER_FUNCTIONS(WARPROOM_RESOLVE)
    int version = 0;
    if (driver.cuDriverGetVersion(&version) == CUDA_SUCCESS && version < least_driver_version) {
        throw driver_too_old();
    }
    driver.require(driver.cuInit(0), "NVIDIA's driver could not start");
    return driver;
}

std::string format_key(const CUuuid& uuid) {
    std::string key = "GPU";
    for (std::size_t index = 0; index < sizeof uuid.bytes; ++index) {
        if (index == 0 || (index >= 4 && index <= 10 && index % 2 == 0)) {
            key += '-';
        }
        const auto byte = static_cast<unsigned char>(uuid.bytes[index]);
        key += "0123456789abcdef"[byte / 16];
        key += "0123456789abcdef"[byte % 16];
    }
    return key;
}

} // namespace

const Driver& Driver::get() {
    static const Driver driver = open_driver();
    return driver;
}

void Driver::require(CUresult result, const char* action) const {
    if (result != CUDA_SUCCESS) {
        const char* words = nullptr;
        cuGetErrorString(result, &words);
        throw Failure(Cause::no_device, std::string(action) + ": " +
                                            (words != nullptr ? words : "error " + std::to_string(result)) +
                                            ". See what nvidia-smi says on the GPU server.");
    }
}

int Driver::attribute(CUdevice device, int attribute) const {
    int value = 0;
    return cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(attribute), device) == CUDA_SUCCESS
               ? value
               : 0;
}

DeviceDescription Driver::describe(CUdevice device) const {
    constexpr const char* action = "A GPU could not be described";
    std::array<char, 256> name{};
    CUuuid uuid{};
    std::size_t memory = 0;
    require(cuDeviceGetName(name.data(), name.size() - 1, device), action);
    require(cuDeviceGetUuid(&uuid, device), action);
    require(cuDeviceTotalMem(&memory, device), action);
    return {.key = format_key(uuid),
            .kind = DeviceKind::cuda,
            .name = name.data(),
            .memory_bytes = memory,
            .architecture = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                            attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
            .processors = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)};
}

GpuSearch find_gpus() {
    GpuSearch search;
    try {
        const Driver& driver = Driver::get();
        int count = 0;
        driver.require(driver.cuDeviceGetCount(&count), "The GPUs could not be counted");
        for (int ordinal = 0; ordinal < count; ++ordinal) {
            CUdevice device = 0;
            driver.require(driver.cuDeviceGet(&device, ordinal), "A GPU could not be opened");
            search.gpus.push_back(driver.describe(device));
        }
    } catch (const Failure& failure) {
        search.problem = failure.what();
    }
    return search;
}

} // namespace warproom::gpu
