// The runtime functions for devices, their settings, versions and errors.

#include "gpu/client/device_properties.hpp"
#include "gpu/client/session.hpp"
#include "gpu/client/streams.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>

namespace warproom::gpu {

int refuse_unsupported(const char* function) noexcept {
    return Session::unsupported(function);
}

namespace {

struct ErrorText {
    int number;
    const char* name;
    const char* description;
};

/// The last stands for every number that has no entry.
constexpr ErrorText error_texts[] = {
#include "error_texts.def"
};

const ErrorText& text_of(cudaError_t error) {
    return *std::ranges::find(std::begin(error_texts), std::end(error_texts) - 1, error, &ErrorText::number);
}

/// Stores what `answer` makes of the device's facts.
template <class T, class Answer>
cudaError_t describe(T* result, int device, const Answer& answer) {
    return Session::call_on(
        device,
        [&](Session& session) {
            require(result != nullptr, cudaErrorInvalidValue);
            *result = answer(session.facts());
        },
        Session::Needs::connection);
}

/// The runtime has no names for the driver's limits 7 to 9, which can only be read, but it does read them.
bool is_drivers_own(unsigned limit) {
    return limit >= 7 && limit <= 9;
}

bool is_passed_on(cudaLimit limit) {
    require(limit <= cudaLimitPersistingL2CacheSize, cudaErrorUnsupportedLimit);
    return limit <= cudaLimitMallocHeapSize;
}

/// A function that has nothing to do but connect, and refuse what is wrong.
cudaError_t accept_if(bool is_right, Status otherwise = cudaErrorInvalidValue) {
    return Session::call([&](Session&) { require(is_right, otherwise); }, Session::Needs::connection);
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
    if (count != nullptr) {
        *count = 0;
    }
    return describe(count, Devices::current(), [](const DeviceFacts&) { return Devices::count(); });
}

cudaError_t cudaGetDevice(int* device) {
    return describe(device, Devices::current(), [](const DeviceFacts&) { return Devices::current(); });
}

cudaError_t cudaSetDevice(int device) {
    const Status status = Session::call_on(device, [](Session&) {}, Session::Needs::connection);
    if (status == cudaSuccess) {
        Devices::choose(device);
    }
    return status;
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
    if (const Status status = Session::check_device(device)) {
        return status;
    }
    const OnDevice scope(device);
    return flags == cudaInitDeviceFlagsAreValid ? cudaSetDeviceFlags(device_flags) : accept_if(true);
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wishes) {
    return cudaGetDevice(wishes != nullptr ? device : nullptr);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
    return describe(text, device, [&](const DeviceFacts& facts) {
        require(size > 0);
        const int length =
            std::snprintf(text, size, "%04X:%02X:%02X.0", facts.attributes[cudaDevAttrPciDomainId],
                          facts.attributes[cudaDevAttrPciBusId], facts.attributes[cudaDevAttrPciDeviceId]);
        require(length < size);
        return *text;
    });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    const Status status = Session::check_device(peer);
    return status != cudaSuccess ? status : describe(can, device, [](const DeviceFacts&) { return 0; });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
    const Status status = Session::check_device(peer);
    return status != cudaSuccess
               ? status
               : accept_if(false, peer == Devices::current() ? cudaErrorInvalidDevice
                                                             : cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    const Status status = Session::check_device(peer);
    return status != cudaSuccess ? status : accept_if(false, cudaErrorPeerAccessNotEnabled);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return Session::call([&](Session& session) {
        require((flags & ~cudaDeviceMask) == 0);
        session.context().device_flags = flags;
    });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return Session::call([&](Session& session) {
        require(flags != nullptr);
        *flags = session.context().device_flags | cudaDeviceMapHost;
    });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
    return Session::call([&](Session& session) {
        require(preference <= cudaFuncCachePreferEqual);
        session.context().cache_preference = preference;
    });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
    return Session::call([&](Session& session) {
        require(preference != nullptr);
        *preference = session.context().cache_preference;
    });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
    return accept_if(banks <= cudaSharedMemBankSizeEightByte);
}

cudaError_t cudaCtxResetPersistingL2Cache() {
    return accept_if(true);
}

cudaError_t cudaProfilerStart() {
    return accept_if(true);
}

cudaError_t cudaProfilerStop() {
    return accept_if(true);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
    return Session::call([&](Session& session) {
        if (is_passed_on(limit)) {
            session.settle();
            session.send(calls::set_limit, limit, value);
        } else {
            session.context().hinted_limits[limit] = value;
        }
    });
}

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
    return Session::call([&](Session& session) {
        require(value != nullptr);
        if (is_drivers_own(limit) || is_passed_on(limit)) {
            session.send(calls::get_limit, value, limit);
        } else {
            *value = session.context().hinted_limits[limit];
        }
    });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return describe(properties, device, properties_of);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return describe(value, device, [&](const DeviceFacts& facts) {
        require(attribute > 0 && attribute < cudaDevAttrMax, cudaErrorInvalidValue);
        return facts.attributes[attribute];
    });
}

cudaError_t cudaDriverGetVersion(int* version) {
    return describe(version, Devices::current(),
                    [](const DeviceFacts& facts) { return facts.driver_version; });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    if (version == nullptr) {
        return Session::note_error(cudaErrorInvalidValue);
    }
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
    Session::await_other_devices_downloads();
    return Session::call(
        [](Session& session) {
            if (session.fault_status() == cudaSuccess) {
                await_host_calls(session, std::nullopt);
            }
            session.reset();
        },
        Session::Needs::connection);
}

cudaError_t cudaGetLastError() {
    return Session::last_error(true);
}

cudaError_t cudaPeekAtLastError() {
    return Session::last_error(false);
}

const char* cudaGetErrorName(cudaError_t error) {
    return text_of(error).name;
}

const char* cudaGetErrorString(cudaError_t error) {
    return text_of(error).description;
}

} // extern "C"
