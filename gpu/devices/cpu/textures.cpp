#include "gpu/devices/cpu/textures.hpp"

#include "gpu/devices/cpu/cpu_facts.hpp"

#include <algorithm>
#include <cstdlib>

namespace warproom::gpu::cpu {
namespace {

bool is_valid(ElementFormat format) {
    const auto is_size = [](unsigned count) { return count == 1 || count == 2 || count == 4; };
    return is_size(format.channels) && is_size(format.channel_bytes) &&
           format.kind <= ElementFormat::Kind::floating &&
           (format.kind != ElementFormat::Kind::floating || format.channel_bytes != 1);
}

bool is_valid(const ArrayShape& shape) {
    const auto& [format, width, height, depth, flags] = shape;
    const bool is_layered = (flags & cudaArrayLayered) != 0;
    if ((flags & cudaArrayCubemap) != 0) {
        return width == height && width <= longest_layer_side && depth != 0 && depth <= most_layers &&
               (is_layered ? depth % cube_faces == 0 : depth == cube_faces);
    }
    if (is_layered) {
        return std::max(width, height) <= longest_layer_side && depth != 0 && depth <= most_layers;
    }
    return depth == 0 ? width <= widest_texture && height <= highest_texture
                      : height != 0 && std::max({width, height, depth}) <= longest_volume_side;
}

bool is_valid(const TextureSource& source) {
    if (!is_valid(source.format) || source.width == 0) {
        return false;
    }
    return source.height == 0 ? source.width <= longest_linear_texture
                              : source.width <= widest_texture && source.height <= highest_texture &&
                                    source.pitch >= source.width * source.format.bytes() &&
                                    source.pitch % texture_pitch_alignment == 0;
}

} // namespace

Status Textures::create_array(ArrayId array, const ArrayShape& shape, std::uint64_t free_bytes) {
    if (!is_valid(shape.format)) {
        return cudaErrorInvalidChannelDescriptor;
    }
    if (array == ArrayId{} || arrays_.contains(array) || shape.width == 0 || !is_valid(shape)) {
        return cudaErrorInvalidValue;
    }
    Picture picture{.pitch = shape.width * shape.format.bytes(),
                    .size = {shape.width, std::max(shape.height, 1U), std::max(shape.depth, 1U)},
                    .format = shape.format};
    if (const std::uint64_t bytes = picture.pitch * picture.size[1] * picture.size[2]; bytes <= free_bytes) {
        picture.start.reset(static_cast<std::byte*>(std::calloc(bytes, 1)), std::free);
    }
    if (!picture.start) {
        return cudaErrorMemoryAllocation;
    }
    arrays_.emplace(array, std::move(picture));
    return cudaSuccess;
}

Status Textures::destroy_array(ArrayId array) {
    return arrays_.erase(array) != 0 ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

const Picture* Textures::find_array(ArrayId array) const {
    const auto found = arrays_.find(array);
    return found == arrays_.end() ? nullptr : &found->second;
}

std::optional<BoxPlace> Textures::locate(const BoxPlace& place, const Box& box) const {
    const Picture* array = find_array(place.array);
    const auto fits = [&](std::size_t axis, std::uint64_t length, std::uint64_t room) {
        return length <= room && place.corner[axis] <= room - length;
    };
    if (array == nullptr || !fits(0, box.row_bytes, array->pitch) || !fits(1, box.rows, array->size[1]) ||
        !fits(2, box.slices, array->size[2])) {
        return std::nullopt;
    }
    BoxPlace found{reinterpret_cast<Address>(array->start.get()), array->pitch,
                   static_cast<std::uint64_t>(array->size[1])};
    found.address = found.start_of(place.corner[2], place.corner[1]) + place.corner[0];
    return found;
}

Status Textures::create_texture(std::uint64_t& texture, const TextureSource& source,
                                const Sampling& sampling) {
    Texture made{.sampling = sampling};
    if (const Picture* array = find_array(source.array)) {
        made.picture = *array;
    } else if (source.array != ArrayId{}) {
        return cudaErrorInvalidResourceHandle;
    } else if (is_valid(source)) {
        made.picture = {{std::shared_ptr<void>(), reinterpret_cast<std::byte*>(source.address)},
                        source.pitch,
                        {static_cast<std::int64_t>(source.width),
                         std::max<std::int64_t>(static_cast<std::int64_t>(source.height), 1), 1},
                        source.format};
        made.sampling->interpolates &= source.height != 0;
    } else {
        return cudaErrorInvalidValue;
    }
    const bool holds_floats = made.picture.format.kind == ElementFormat::Kind::floating;
    if (sampling.normalizes_values && made.picture.format.channel_bytes == 4) {
        return cudaErrorInvalidNormSetting;
    }
    if (made.sampling->interpolates && !holds_floats && !sampling.normalizes_values) {
        return cudaErrorInvalidFilterSetting;
    }
    texture = add(std::move(made));
    return cudaSuccess;
}

Status Textures::create_surface(std::uint64_t& surface, ArrayId array) {
    const Picture* picture = find_array(array);
    if (picture == nullptr) {
        return cudaErrorInvalidResourceHandle;
    }
    surface = add({*picture, std::nullopt});
    return cudaSuccess;
}

Status Textures::destroy_object(std::uint64_t object) {
    TextureTable changed = *objects_;
    const bool existed = changed.erase(object) != 0;
    objects_ = std::make_shared<TextureTable>(std::move(changed));
    return existed ? cudaSuccess : cudaErrorInvalidValue;
}

std::uint64_t Textures::add(Texture texture) {
    TextureTable changed = *objects_;
    changed.emplace(++last_object_, std::move(texture));
    objects_ = std::make_shared<TextureTable>(std::move(changed));
    return last_object_;
}

} // namespace warproom::gpu::cpu
