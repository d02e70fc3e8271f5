// What textures.cuh calls. The device holds the textures, and does the sampling.

#include "gpu/devices/cpu/compiler/library/library.hpp"

namespace warproom::gpu::cpu {
namespace {

using Kind = TextureRequest::Kind;

void fetch(Texel* texel, const TextureRequest& request) {
    context().texture_services.fetch(context(), request, *texel);
}

} // namespace

extern "C" {

void kernel_fetch_element(Texel* texel, U64 texture, S32 index) {
    fetch(texel, {.texture = texture, .kind = Kind::element, .index = index});
}

void kernel_sample(Texel* texel, U64 texture, U32 axes, float x, float y, float z, S32 layer) {
    fetch(texel,
          {.texture = texture, .kind = Kind::point, .axes = axes, .coordinates = {x, y, z}, .index = layer});
}

void kernel_gather(Texel* texel, U64 texture, float x, float y, U32 channel) {
    fetch(texel,
          {.texture = texture, .kind = Kind::gather, .axes = 2, .coordinates = {x, y}, .channel = channel});
}

/// The direction's longest axis chooses the face, and the other two the point on it.
void kernel_sample_cube(Texel* texel, U64 texture, float x, float y, float z, S32 layer) {
    const auto on_face = [&](S32 face, float length, float across, float down) {
        fetch(texel, {.texture = texture,
                      .kind = Kind::face,
                      .axes = 2,
                      .coordinates = {(across / length + 1) / 2, (down / length + 1) / 2},
                      .index = layer * static_cast<S32>(cube_faces) + face});
    };
    const float along_x = __builtin_fabsf(x);
    const float along_y = __builtin_fabsf(y);
    const float along_z = __builtin_fabsf(z);
    if (along_x > along_y && along_x > along_z) {
        on_face(x < 0 ? 1 : 0, along_x, x < 0 ? z : -z, -y);
    } else if (along_y > along_z) {
        on_face(y < 0 ? 3 : 2, along_y, x, y < 0 ? -z : z);
    } else {
        on_face(z < 0 ? 5 : 4, along_z, z < 0 ? -x : x, -y);
    }
}

void kernel_use_surface(void* value, U64 surface, U32 size, S32 x, S32 y, S32 z, U32 boundary, U32 writes) {
    context().texture_services.use_surface(context(),
                                           {surface, value, size, {x, y, z}, boundary, writes != 0});
}

} // extern "C"
} // namespace warproom::gpu::cpu
