#pragma once

#include "gpu/devices/cuda/driver.hpp"
#include "gpu/devices/device_types.hpp"

#include <set>
#include <unordered_map>

namespace warproom::gpu {

/// A run's arrays on a GPU, and its textures and surfaces. Device says what each call means.
class Arrays {
public:
    explicit Arrays(const Driver& driver) : driver_(driver) {}

    Status create(ArrayId array, const ArrayShape& shape, CUstream zeroing_stream);
    Status destroy(ArrayId array);
    Status copy(const BoxPlace& to, const BoxPlace& from, const Box& box, CUstream stream);

    Status create_texture(std::uint64_t& texture, const TextureSource& source, const Sampling& sampling);
    Status destroy_texture(std::uint64_t texture);
    Status create_surface(std::uint64_t& surface, ArrayId array);
    Status destroy_surface(std::uint64_t surface);
    Status clear();

private:
    /// Null if there is none.
    CUarray find(ArrayId array) const;
    Status zero(CUarray array, const ArrayShape& shape, CUstream stream) const;

    const Driver& driver_;
    std::unordered_map<ArrayId, CUarray> arrays_;
    std::set<CUtexObject> textures_;
    std::set<CUsurfObject> surfaces_;
};

} // namespace warproom::gpu
