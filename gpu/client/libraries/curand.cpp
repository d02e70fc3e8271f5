// Warproom's libcurand. Host generators are the server's too, so a PC needs none of NVIDIA's libraries.

#include "gpu/client/libraries/stubs.hpp"

#include "gpu/calls/libraries/curand.def"

using namespace warproom::gpu::libraries;

namespace {

template <class Change>
curandStatus_t on_generator(curandGenerator_t generator, const Change& change) {
    return static_cast<curandStatus_t>(with_handle(curand, to_word(generator), [&](Handle& state) {
        change(state);
        return CURAND_STATUS_SUCCESS;
    }));
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
    if (const int status = forward(__func__, generator, type)) {
        return static_cast<curandStatus_t>(status);
    }
    return on_generator(*generator, [](Handle& state) { state.modes.on_host = true; });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
    return on_generator(generator, [&](Handle& state) { state.stream = stream; });
}

curandStatus_t curandGetVersion(int* version) {
    if (version != nullptr) {
        *version = CURAND_VERSION;
    }
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetProperty(libraryPropertyType type, int* value) {
    return give_property(to_word(type), {CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH}, value)
               ? CURAND_STATUS_SUCCESS
               : CURAND_STATUS_OUT_OF_RANGE;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
