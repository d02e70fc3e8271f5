#pragma once

#include "gpu/devices/cpu/kernel_abi.hpp"
#include "gpu/devices/device_types.hpp"

#include <cstddef>
#include <map>
#include <memory>
#include <optional>

namespace warproom::gpu::cpu {

/// Elements in rows and slices. A layer, or a cubemap's face, is a slice too.
struct Picture {
    std::shared_ptr<std::byte> start; ///< owns the memory of an array, and no other
    std::uint64_t pitch = 0;
    std::array<std::int64_t, 3> size{}; ///< each at least 1
    ElementFormat format;

    std::byte* row(std::int64_t y, std::int64_t z) const { return start.get() + (z * size[1] + y) * pitch; }
    std::int64_t row_bytes() const { return size[0] * static_cast<std::int64_t>(format.bytes()); }
};

/// What a texture or surface object stands for.
struct Texture {
    Picture picture;
    std::optional<Sampling> sampling; ///< empty for a surface
};

using TextureTable = std::map<std::uint64_t, Texture>;

/// Reads the texture as the CUDA programming guide defines it.
Texel fetch(const Picture& picture, const Sampling& sampling, const TextureRequest& request);
/// False if the access is outside the surface, and is to trap.
bool use_surface(const Picture& picture, const SurfaceRequest& request);

/// A run's arrays, and its texture and surface objects.
class Textures {
public:
    Status create_array(ArrayId array, const ArrayShape& shape, std::uint64_t free_bytes);
    Status destroy_array(ArrayId array);
    /// The same place as addresses. Empty unless the array holds all of the box.
    std::optional<BoxPlace> locate(const BoxPlace& place, const Box& box) const;

    /// Linear memory must be known to be the device's.
    Status create_texture(std::uint64_t& texture, const TextureSource& source, const Sampling& sampling);
    Status create_surface(std::uint64_t& surface, ArrayId array);
    Status destroy_object(std::uint64_t object);

    /// Never changes, so that a kernel can go on using it.
    std::shared_ptr<const TextureTable> objects() const { return objects_; }

private:
    /// Null if there is none.
    const Picture* find_array(ArrayId array) const;
    std::uint64_t add(Texture texture);

    std::map<ArrayId, Picture> arrays_;
    std::shared_ptr<const TextureTable> objects_ = std::make_shared<TextureTable>();
    std::uint64_t last_object_ = 0;
};

} // namespace warproom::gpu::cpu
