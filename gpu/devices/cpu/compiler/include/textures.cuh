// The device functions of texture and surface objects, on top of the kernel library's.
#pragma once
#pragma clang system_header

namespace __warproom {

// A texel is four words: floats or integers, as the texture gives them.
__device__ void fetch_element(unsigned* texel, cudaTextureObject_t, int x) asm("kernel_fetch_element");
__device__ void sample(unsigned* texel, cudaTextureObject_t, int axes, float x, float y, float z,
                       int layer) asm("kernel_sample");
__device__ void sample_cube(unsigned* texel, cudaTextureObject_t, float x, float y, float z,
                            int layer) asm("kernel_sample_cube");
__device__ void gather(unsigned* texel, cudaTextureObject_t, float x, float y,
                       int channel) asm("kernel_gather");
__device__ void use_surface(void* value, cudaSurfaceObject_t, int size, int x, int y, int z, int boundary,
                            int writes) asm("kernel_use_surface");

template <class Vector>
__device__ decltype(Vector::x) channel_of(const Vector*);
template <class Scalar>
__device__ Scalar channel_of(const volatile Scalar*);

template <class Value>
__device__ inline Value from_texel(const unsigned* texel) {
    using Channel = decltype(channel_of(static_cast<const Value*>(nullptr)));
    static_assert(sizeof(Channel) <= 4 && sizeof(Value) <= 4 * sizeof(Channel),
                  "a texture gives floats, or integers of at most 32 bits");
    Value value;
    for (unsigned each = 0; each < sizeof(Value) / sizeof(Channel); ++each) {
        __builtin_memcpy(reinterpret_cast<Channel*>(&value) + each, texel + each, sizeof(Channel));
    }
    return value;
}

} // namespace __warproom

#define WARPROOM_LIST(...) __VA_ARGS__

// Each function either returns its value or is given a place for it.
#define WARPROOM_TEXTURE(name, parameters, function, ...)                                                    \
    template <class Value>                                                                                   \
    __device__ inline void name(Value* value, cudaTextureObject_t texture, WARPROOM_LIST parameters) {       \
        unsigned texel[4];                                                                                   \
        __warproom::function(texel, texture, __VA_ARGS__);                                                   \
        *value = __warproom::from_texel<Value>(texel);                                                       \
    }                                                                                                        \
    template <class Value>                                                                                   \
    __device__ inline Value name(cudaTextureObject_t texture, WARPROOM_LIST parameters) {                    \
        unsigned texel[4];                                                                                   \
        __warproom::function(texel, texture, __VA_ARGS__);                                                   \
        return __warproom::from_texel<Value>(texel);                                                         \
    }

// The functions that choose among mipmaps lead to one that is not defined, and so are refused by name.
#define WARPROOM_MIPMAPPED(name)                                                                             \
    extern "C" __device__ void __warproom_lacks_##name();                                                    \
    template <class Value, class... Arguments>                                                               \
    __device__ inline Value name(Arguments...) {                                                             \
        __warproom_lacks_##name();                                                                           \
        return {};                                                                                           \
    }
#define WARPROOM_FILTERED(name, ...)                                                                         \
    WARPROOM_TEXTURE(name, __VA_ARGS__)                                                                      \
    WARPROOM_MIPMAPPED(name##Lod)                                                                            \
    WARPROOM_MIPMAPPED(name##Grad)

#define WARPROOM_SURFACE(name, parameters, ...)                                                              \
    template <class Value>                                                                                   \
    __device__ inline Value name##read(cudaSurfaceObject_t surface, WARPROOM_LIST parameters,                \
                                       cudaSurfaceBoundaryMode boundary = cudaBoundaryModeTrap) {            \
        Value value;                                                                                         \
        __warproom::use_surface(&value, surface, sizeof value, __VA_ARGS__, boundary, 0);                    \
        return value;                                                                                        \
    }                                                                                                        \
    template <class Value>                                                                                   \
    __device__ inline void name##read(Value* place, cudaSurfaceObject_t surface, WARPROOM_LIST parameters,   \
                                      cudaSurfaceBoundaryMode boundary = cudaBoundaryModeTrap) {             \
        Value value;                                                                                         \
        __warproom::use_surface(&value, surface, sizeof value, __VA_ARGS__, boundary, 0);                    \
        *place = value;                                                                                      \
    }                                                                                                        \
    template <class Value>                                                                                   \
    __device__ inline void name##write(Value value, cudaSurfaceObject_t surface, WARPROOM_LIST parameters,   \
                                       cudaSurfaceBoundaryMode boundary = cudaBoundaryModeTrap) {            \
        __warproom::use_surface(&value, surface, sizeof value, __VA_ARGS__, boundary, 1);                    \
    }

// clang-format off
WARPROOM_TEXTURE(tex1Dfetch, (int x), fetch_element, x)
WARPROOM_TEXTURE(tex2Dgather, (float x, float y, int channel = 0), gather, x, y, channel)
WARPROOM_FILTERED(tex1D, (float x), sample, 1, x, 0, 0, 0)
WARPROOM_FILTERED(tex2D, (float x, float y), sample, 2, x, y, 0, 0)
WARPROOM_FILTERED(tex3D, (float x, float y, float z), sample, 3, x, y, z, 0)
WARPROOM_FILTERED(tex1DLayered, (float x, int layer), sample, 1, x, 0, 0, layer)
WARPROOM_FILTERED(tex2DLayered, (float x, float y, int layer), sample, 2, x, y, 0, layer)
WARPROOM_FILTERED(texCubemap, (float x, float y, float z), sample_cube, x, y, z, 0)
WARPROOM_FILTERED(texCubemapLayered, (float x, float y, float z, int layer), sample_cube, x, y, z, layer)
WARPROOM_SURFACE(surf1D, (int x), x, 0, 0)
WARPROOM_SURFACE(surf2D, (int x, int y), x, y, 0)
WARPROOM_SURFACE(surf3D, (int x, int y, int z), x, y, z)
WARPROOM_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
WARPROOM_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
WARPROOM_SURFACE(surfCubemap, (int x, int y, int face), x, y, face)
WARPROOM_SURFACE(surfCubemapLayered, (int x, int y, int face), x, y, face)
// clang-format on

#undef WARPROOM_LIST
#undef WARPROOM_TEXTURE
#undef WARPROOM_MIPMAPPED
#undef WARPROOM_FILTERED
#undef WARPROOM_SURFACE
