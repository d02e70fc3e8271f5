#include "gpu/devices/cuda/arrays.hpp"

#include "gpu/devices/cuda/handles.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>

namespace warproom::gpu {
namespace {

std::optional<CUarray_format> format_of(const ElementFormat& format) {
    using enum ElementFormat::Kind;
    struct Known {
        ElementFormat::Kind kind;
        int channel_bytes;
        CUarray_format format;
    };
    constexpr Known formats[] = {{signed_integer, 1, CU_AD_FORMAT_SIGNED_INT8},
                                 {signed_integer, 2, CU_AD_FORMAT_SIGNED_INT16},
                                 {signed_integer, 4, CU_AD_FORMAT_SIGNED_INT32},
                                 {unsigned_integer, 1, CU_AD_FORMAT_UNSIGNED_INT8},
                                 {unsigned_integer, 2, CU_AD_FORMAT_UNSIGNED_INT16},
                                 {unsigned_integer, 4, CU_AD_FORMAT_UNSIGNED_INT32},
                                 {floating, 2, CU_AD_FORMAT_HALF},
                                 {floating, 4, CU_AD_FORMAT_FLOAT}};
    for (const Known& known : formats) {
        if (known.kind == format.kind && known.channel_bytes == format.channel_bytes) {
            return known.format;
        }
    }
    return std::nullopt;
}

CUDA_TEXTURE_DESC describe(const Sampling& sampling) {
    CUDA_TEXTURE_DESC description{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        description.addressMode[axis] = static_cast<CUaddress_mode>(sampling.address_modes[axis] % 4);
    }
    description.filterMode = sampling.interpolates ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    description.flags = (sampling.normalizes_values ? 0 : CU_TRSF_READ_AS_INTEGER) |
                        (sampling.normalizes_coordinates ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                        (sampling.is_srgb ? CU_TRSF_SRGB : 0);
    std::ranges::copy(sampling.border, description.borderColor);
    return description;
}

} // namespace

CUarray Arrays::find(ArrayId array) const {
    const auto found = arrays_.find(array);
    return found == arrays_.end() ? nullptr : found->second;
}

Status Arrays::create(ArrayId array, const ArrayShape& shape, CUstream zeroing_stream) {
    constexpr unsigned known_flags =
        CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_CUBEMAP | CUDA_ARRAY3D_TEXTURE_GATHER;
    const std::optional<CUarray_format> format = format_of(shape.format);
    if (!format || (shape.flags & ~known_flags) != 0 || array == ArrayId{} || arrays_.contains(array)) {
        return cudaErrorInvalidValue;
    }
    const CUDA_ARRAY3D_DESCRIPTOR description{shape.width, shape.height,          shape.depth,
                                              *format,     shape.format.channels, shape.flags};
    CUarray made = nullptr;
    if (const CUresult result = driver_.cuArray3DCreate(&made, &description)) {
        return status_of(result);
    }
    const Status status = zero(made, shape, zeroing_stream);
    if (status == cudaSuccess) {
        arrays_[array] = made;
    } else {
        driver_.cuArrayDestroy(made);
    }
    return status;
}

// The driver cannot fill an array. Zeros that are only read cost the host no memory.
Status Arrays::zero(CUarray array, const ArrayShape& shape, CUstream stream) const {
    CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST,
                       .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                       .dstArray = array,
                       .WidthInBytes = shape.width * shape.format.bytes(),
                       .Height = std::max(shape.height, 1U),
                       .Depth = std::max(shape.depth, 1U)};
    const std::unique_ptr<void, decltype(&std::free)> zeros(
        std::calloc(copy.Height * copy.Depth, copy.WidthInBytes), std::free);
    if (!zeros) {
        return cudaErrorMemoryAllocation;
    }
    copy.srcHost = zeros.get();
    copy.srcPitch = copy.WidthInBytes;
    copy.srcHeight = copy.Height;
    FirstFailure check;
    check(driver_.cuMemcpy3DAsync(&copy, stream));
    check(driver_.cuStreamSynchronize(stream));
    return check.status;
}

Status Arrays::destroy(ArrayId array) {
    const Status status = with_handle(arrays_, array, driver_.cuArrayDestroy);
    arrays_.erase(array);
    return status;
}

Status Arrays::copy(const BoxPlace& to, const BoxPlace& from, const Box& box, CUstream stream) {
    const auto type_of = [](const BoxPlace& place) {
        return place.array == ArrayId{} ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_ARRAY;
    };
    const CUDA_MEMCPY3D copy{.srcXInBytes = from.corner[0],
                             .srcY = from.corner[1],
                             .srcZ = from.corner[2],
                             .srcMemoryType = type_of(from),
                             .srcDevice = from.address,
                             .srcArray = find(from.array),
                             .srcPitch = from.pitch,
                             .srcHeight = from.slice_rows,
                             .dstXInBytes = to.corner[0],
                             .dstY = to.corner[1],
                             .dstZ = to.corner[2],
                             .dstMemoryType = type_of(to),
                             .dstDevice = to.address,
                             .dstArray = find(to.array),
                             .dstPitch = to.pitch,
                             .dstHeight = to.slice_rows,
                             .WidthInBytes = box.row_bytes,
                             .Height = box.rows,
                             .Depth = box.slices};
    if ((from.array != ArrayId{} && copy.srcArray == nullptr) ||
        (to.array != ArrayId{} && copy.dstArray == nullptr)) {
        return cudaErrorInvalidResourceHandle;
    }
    return status_of(driver_.cuMemcpy3DAsync(&copy, stream));
}

Status Arrays::create_texture(std::uint64_t& texture, const TextureSource& source, const Sampling& sampling) {
    CUDA_RESOURCE_DESC resource;
    std::memset(&resource, 0, sizeof resource);
    const std::optional<CUarray_format> format = format_of(source.format);
    if (source.array != ArrayId{} ? find(source.array) == nullptr : !format) {
        return cudaErrorInvalidValue;
    }
    if (source.array != ArrayId{}) {
        resource.resType = CU_RESOURCE_TYPE_ARRAY;
        resource.res.array.hArray = find(source.array);
    } else if (source.height == 0) {
        resource.resType = CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear = {source.address, *format, source.format.channels,
                               source.width * source.format.bytes()};
    } else {
        resource.resType = CU_RESOURCE_TYPE_PITCH2D;
        resource.res.pitch2D = {source.address, *format,       source.format.channels,
                                source.width,   source.height, source.pitch};
    }
    const CUDA_TEXTURE_DESC description = describe(sampling);
    CUtexObject made = 0;
    const CUresult result = driver_.cuTexObjectCreate(&made, &resource, &description, nullptr);
    if (result == CUDA_SUCCESS) {
        texture = *textures_.insert(made).first;
    }
    return status_of(result);
}

Status Arrays::destroy_texture(std::uint64_t texture) {
    return textures_.erase(texture) != 0 ? status_of(driver_.cuTexObjectDestroy(texture))
                                         : cudaErrorInvalidValue;
}

Status Arrays::create_surface(std::uint64_t& surface, ArrayId array) {
    return with_handle(arrays_, array, [&](CUarray handle) {
        CUDA_RESOURCE_DESC resource;
        std::memset(&resource, 0, sizeof resource);
        resource.resType = CU_RESOURCE_TYPE_ARRAY;
        resource.res.array.hArray = handle;
        CUsurfObject made = 0;
        const CUresult result = driver_.cuSurfObjectCreate(&made, &resource);
        if (result == CUDA_SUCCESS) {
            surface = *surfaces_.insert(made).first;
        }
        return result;
    });
}

Status Arrays::destroy_surface(std::uint64_t surface) {
    return surfaces_.erase(surface) != 0 ? status_of(driver_.cuSurfObjectDestroy(surface))
                                         : cudaErrorInvalidValue;
}

Status Arrays::clear() {
    FirstFailure check;
    for (const CUtexObject texture : std::exchange(textures_, {})) {
        check(driver_.cuTexObjectDestroy(texture));
    }
    for (const CUsurfObject surface : std::exchange(surfaces_, {})) {
        check(driver_.cuSurfObjectDestroy(surface));
    }
    for (const auto& [id, array] : std::exchange(arrays_, {})) {
        check(driver_.cuArrayDestroy(array));
    }
    return check.status;
}

} // namespace warproom::gpu
