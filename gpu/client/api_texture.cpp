// The runtime functions for arrays, textures and surfaces.

#include "gpu/client/session.hpp"

#include <cuda_runtime_api.h>

namespace warproom::gpu {
namespace {

ElementFormat format_of(const cudaChannelFormatDesc& channels) {
    const auto [x, y, z, w, kind] = channels;
    const int count = y == 0 ? 1 : z == 0 ? 2 : 4;
    require((x == 8 || x == 16 || x == 32) && y == (count > 1 ? x : 0) && z == (count > 2 ? x : 0) &&
                w == z && kind != cudaChannelFormatKindNone &&
                !(kind == cudaChannelFormatKindFloat && x == 8),
            cudaErrorInvalidChannelDescriptor);
    if (kind > cudaChannelFormatKindFloat) {
        throw CallError{Session::unsupported("A channel format other than integer or float")};
    }
    using enum ElementFormat::Kind;
    return {kind == cudaChannelFormatKindSigned     ? signed_integer
            : kind == cudaChannelFormatKindUnsigned ? unsigned_integer
                                                    : floating,
            static_cast<std::uint8_t>(x / 8), static_cast<std::uint8_t>(count)};
}

/// Linear memory, as the device addresses it.
Address linear_source(Session& session, void* pointer) {
    HostMemory& host = session.context().host_memory;
    const Address address = address_of(pointer);
    if (host.containing(address) != nullptr) {
        return host.device_address(session, address);
    }
    require(is_in_device_memory(session, {address}));
    return address;
}

TextureSource source_of(Session& session, const cudaResourceDesc& resource) {
    switch (resource.resType) {
    case cudaResourceTypeArray: {
        auto& arrays = session.context().arrays;
        cudaArray_t array = resource.res.array.array;
        return {.array = arrays.id_of(array), .format = arrays.at(array).shape.format};
    }
    case cudaResourceTypeLinear: {
        const auto& [pointer, channels, size] = resource.res.linear;
        const ElementFormat format = format_of(channels);
        return {{}, linear_source(session, pointer), format, size / format.bytes()};
    }
    case cudaResourceTypePitch2D: {
        const auto& [pointer, channels, width, height, pitch] = resource.res.pitch2D;
        require(height != 0);
        return {{}, linear_source(session, pointer), format_of(channels), width, height, pitch};
    }
    default:
        throw CallError{cudaErrorInvalidValue};
    }
}

Sampling sampling_of(const cudaTextureDesc& description, const ElementFormat& format) {
    Sampling sampling{.interpolates = description.filterMode == cudaFilterModeLinear,
                      .normalizes_values = description.readMode == cudaReadModeNormalizedFloat,
                      .normalizes_coordinates = description.normalizedCoords != 0,
                      .is_srgb = description.sRGB != 0};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        sampling.address_modes[axis] = static_cast<std::uint8_t>(description.addressMode[axis]);
    }
    std::ranges::copy(description.borderColor, sampling.border.begin());
    const bool is_float = format.kind == ElementFormat::Kind::floating;
    require(!sampling.normalizes_values || (!is_float && format.channel_bytes < 4),
            cudaErrorInvalidNormSetting);
    require(!sampling.interpolates || is_float || sampling.normalizes_values, cudaErrorInvalidFilterSetting);
    return sampling;
}

/// Gives the program what `part` picks of the description that an object was made from.
template <class Result, class Table, class Part>
cudaError_t recall(Result* result, Table Context::* table, std::uint64_t object, const Part& part) {
    return Session::call([&](Session& session) {
        const Table& objects = session.context().*table;
        require(result != nullptr && objects.contains(object));
        *result = part(objects.at(object));
    });
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, cudaExtent extent,
                              unsigned flags) {
    return Session::call([&](Session& session) {
        require(array != nullptr && channels != nullptr);
        *array = nullptr;
        require(std::max({extent.width, extent.height, extent.depth}) <= UINT32_MAX);
        const ArrayShape shape{format_of(*channels), static_cast<std::uint32_t>(extent.width),
                               static_cast<std::uint32_t>(extent.height),
                               static_cast<std::uint32_t>(extent.depth), flags};
        session.context().memory.make_room(session);
        auto& arrays = session.context().arrays;
        cudaArray_t made = arrays.make({shape, *channels});
        try {
            session.send(calls::create_array, arrays.id_of(made), shape);
        } catch (const CallError&) {
            arrays.end(arrays.id_of(made));
            throw;
        }
        *array = made;
    });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, std::size_t width,
                            std::size_t height, unsigned flags) {
    return cudaMalloc3DArray(array, channels, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return Session::call_on(Devices::of_handle(array), [&](Session& session) {
        if (array != nullptr) {
            const ArrayId id = session.context().arrays.id_of(array);
            session.settle();
            session.context().arrays.end(id);
            session.send(calls::destroy_array, id);
        }
    });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
    return Session::call_on(Devices::of_handle(array), [&](Session& session) {
        const ArrayState& state = session.context().arrays.at(array);
        if (channels != nullptr) {
            *channels = state.channels;
        }
        if (extent != nullptr) {
            *extent = {state.shape.width, state.shape.height, state.shape.depth};
        }
        if (flags != nullptr) {
            *flags = state.shape.flags;
        }
    });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* channels, cudaArray_const_t array) {
    return channels == nullptr ? Session::note_error(cudaErrorInvalidValue)
                               : cudaArrayGetInfo(channels, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* description, const cudaResourceViewDesc* view) {
    return Session::call([&](Session& session) {
        require(texture != nullptr && resource != nullptr && description != nullptr);
        if (view != nullptr) {
            throw CallError{Session::unsupported("A texture with a resource view")};
        }
        const TextureSource source = source_of(session, *resource);
        std::uint64_t made = 0;
        session.send(calls::create_texture, &made, source, sampling_of(*description, source.format));
        session.context().textures[made] = {*resource, *description};
        *texture = made;
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    return Session::call([&](Session& session) {
        if (session.context().textures.erase(texture) != 0) {
            session.send(calls::destroy_texture, texture);
        }
    });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
    return recall(resource, &Context::textures, texture, [](const auto& both) { return both.first; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* description, cudaTextureObject_t texture) {
    return recall(description, &Context::textures, texture, [](const auto& both) { return both.second; });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
    return Session::call([&](Session& session) {
        require(surface != nullptr && resource != nullptr && resource->resType == cudaResourceTypeArray);
        std::uint64_t made = 0;
        session.send(calls::create_surface, &made, session.context().arrays.id_of(resource->res.array.array));
        session.context().surfaces[made] = *resource;
        *surface = made;
    });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
    return Session::call([&](Session& session) {
        if (session.context().surfaces.erase(surface) != 0) {
            session.send(calls::destroy_surface, surface);
        }
    });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
    return recall(resource, &Context::surfaces, surface, std::identity());
}

} // extern "C"
