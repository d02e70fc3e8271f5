// The runtime functions for devices, versions and errors.

#include "gpu/client/device_properties.hpp"
#include "gpu/client/pinned_memory.hpp"
#include "gpu/client/session.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>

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
    return Session::call(
        [&](Session& session) {
            require(result != nullptr, cudaErrorInvalidValue);
            require(device == 0, cudaErrorInvalidDevice);
            *result = answer(session.facts());
        },
        Session::Needs::connection);
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
    if (count != nullptr) {
        *count = 0;
    }
    return describe(count, 0, [](const DeviceFacts&) { return 1; });
}

cudaError_t cudaGetDevice(int* device) {
    return describe(device, 0, [](const DeviceFacts&) { return 0; });
}

cudaError_t cudaSetDevice(int device) {
    return Session::call([&](Session&) { require(device == 0, cudaErrorInvalidDevice); },
                         Session::Needs::connection);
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
    return describe(version, 0, [](const DeviceFacts& facts) { return facts.driver_version; });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    if (version == nullptr) {
        return Session::note_error(cudaErrorInvalidValue);
    }
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
    return Session::call(
        [](Session& session) {
            session.reset();
            Context& context = session.context();
            for (const auto& [address, size] : context.pinned.sizes()) {
                free_pinned({address, size});
            }
            context.streams.end_all();
            context.events.end_all();
            context = {.streams = context.streams, .events = context.events};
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

// It cannot return an error, so it cannot be left unsupported.
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

} // extern "C"
