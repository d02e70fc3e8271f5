// Textures and surfaces. The expected values follow from the programming guide's formulas.

#include "check.cuh"

#include <numeric>

template <class Value>
cudaArray_t make_array(const std::vector<Value>& values, cudaExtent size, unsigned flags = 0) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<Value>();
    cudaArray_t array = nullptr;
    CHECK(cudaMalloc3DArray(&array, &format, size, flags) == cudaSuccess);
    cudaMemcpy3DParms copy{};
    copy.extent = {size.width, size.height != 0 ? size.height : 1, size.depth != 0 ? size.depth : 1};
    copy.srcPtr = {const_cast<Value*>(values.data()), size.width * sizeof(Value), size.width,
                   copy.extent.height};
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy) == cudaSuccess);
    return array;
}

cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
}

enum Way { interpolated = 1, unit_coordinates = 2, unit_values = 4 };

cudaTextureObject_t make_texture(const cudaResourceDesc& resource, int ways = 0,
                                 cudaTextureAddressMode mode = cudaAddressModeClamp) {
    cudaTextureDesc how{};
    how.addressMode[0] = how.addressMode[1] = how.addressMode[2] = mode;
    how.filterMode = (ways & interpolated) != 0 ? cudaFilterModeLinear : cudaFilterModePoint;
    how.normalizedCoords = (ways & unit_coordinates) != 0;
    how.readMode = (ways & unit_values) != 0 ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    how.borderColor[0] = -8;
    cudaTextureObject_t texture = 0;
    CHECK(cudaCreateTextureObject(&texture, &resource, &how, nullptr) == cudaSuccess);
    return texture;
}

/// 0, 16, 32 and so on.
std::vector<float> steps(int count) {
    std::vector<float> values(count);
    for (int at = 0; at < count; ++at) {
        values[at] = 16.0F * at;
    }
    return values;
}

using Texture = cudaTextureObject_t;

__global__ void address(Texture clamped, Texture bordered, Texture wrapped, Texture mirrored) {
    EXPECT(tex1D<float>(clamped, 1.99F) == 16 && tex1D<float>(clamped, 2) == 32);
    EXPECT(tex1D<float>(clamped, -5) == 0 && tex1D<float>(clamped, 4) == 48);
    EXPECT(tex1D<float>(bordered, -0.1F) == -8 && tex1D<float>(bordered, 4) == -8);
    EXPECT(tex1D<float>(wrapped, 1.3F) == 16 && tex1D<float>(wrapped, -0.1F) == 48);
    EXPECT(tex1D<float>(mirrored, 1.3F) == 32 && tex1D<float>(mirrored, -0.3F) == 16);
}

__global__ void filter(Texture line, Texture ring, Texture plane, Texture volume) {
    EXPECT(tex1D<float>(line, 1.5F) == 16 && tex1D<float>(line, 1.75F) == 20 && tex1D<float>(line, 9) == 48);
    EXPECT(tex1D<float>(line, 0.6F) == 16 * 26 / 256.0F); // 0.1, to eight bits
    EXPECT(tex1D<float>(ring, 0) == 24);
    EXPECT(tex2D<float>(plane, 1, 1.25F) == 8 + 48);
    EXPECT(tex3D<float>(volume, 1, 1, 1) == 56 && tex3D<float>(volume, 0.5F, 1.5F, 1.5F) == 96);
    const float4 around = tex2Dgather<float4>(plane, 1, 1);
    EXPECT(around.x == 64 && around.y == 80 && around.z == 16 && around.w == 0);
}

__global__ void choose_slice(Texture layers, Texture cube) {
    EXPECT(tex2DLayered<float>(layers, 1, 0, 2) == 16 * 9);
    EXPECT(texCubemap<float>(cube, 1, 0.5F, 0.5F) == 0 && texCubemap<float>(cube, -1, 0.5F, 0.5F) == 16 * 5);
    EXPECT(texCubemap<float>(cube, 0.5F, -1, -0.5F) == 16 * 15);
    EXPECT(texCubemap<float>(cube, 0.5F, -0.5F, -1) == 16 * 22);
}

__global__ void convert(Texture whole, Texture unit, Texture linear, Texture pitched) {
    const char2 pair = tex1D<char2>(whole, 0);
    float2 fractions;
    tex1D(&fractions, unit, 0);
    EXPECT(pair.x == -128 && pair.y == 127 && fractions.x == -1 && fractions.y == 1);
    EXPECT(tex1Dfetch<int>(linear, 5) == 5 && tex1Dfetch<int>(linear, 100) == 0);
    EXPECT(tex2D<int>(pitched, 2, 1) == 34 && tex2D<int>(pitched, 9, 0) == 2);
}

__global__ void double_surface(cudaSurfaceObject_t surface) {
    const int x = threadIdx.x * sizeof(float);
    surf2Dwrite(2 * surf2Dread<float>(surface, x, threadIdx.y), surface, x, threadIdx.y);
    surf2Dwrite(1.0F, surface, x, 7, cudaBoundaryModeZero);
    EXPECT(surf2Dread<float>(surface, -4, 0, cudaBoundaryModeZero) == 0);
}

int main() {
    const cudaResourceDesc line = resource_of(make_array(steps(4), {4, 0, 0}));
    address<<<1, 1>>>(make_texture(line), make_texture(line, 0, cudaAddressModeBorder),
                      make_texture(line, unit_coordinates, cudaAddressModeWrap),
                      make_texture(line, unit_coordinates, cudaAddressModeMirror));
    finish("addressing");

    const cudaResourceDesc plane = resource_of(make_array(steps(8), {4, 2, 0}, cudaArrayTextureGather));
    filter<<<1, 1>>>(make_texture(line, interpolated),
                     make_texture(line, interpolated | unit_coordinates, cudaAddressModeWrap),
                     make_texture(plane, interpolated),
                     make_texture(resource_of(make_array(steps(8), {2, 2, 2})), interpolated));
    finish("filtering");

    choose_slice<<<1, 1>>>(
        make_texture(resource_of(make_array(steps(12), {2, 2, 3}, cudaArrayLayered))),
        make_texture(resource_of(make_array(steps(24), {2, 2, 6}, cudaArrayCubemap)), unit_coordinates));
    finish("layers and faces");

    std::vector<int> numbers(64);
    std::iota(numbers.begin(), numbers.end(), 0);
    const DeviceArray<int> memory(numbers);
    cudaResourceDesc linear{}, pitched{};
    linear.resType = cudaResourceTypeLinear;
    linear.res.linear = {memory.data(), cudaCreateChannelDesc<int>(), 64 * sizeof(int)};
    pitched.resType = cudaResourceTypePitch2D;
    pitched.res.pitch2D = {memory.data(), cudaCreateChannelDesc<int>(), 3, 2, 32 * sizeof(int)};
    const cudaResourceDesc bytes = resource_of(make_array<char2>({{-128, 127}}, {1, 0, 0}));
    convert<<<1, 1>>>(make_texture(bytes), make_texture(bytes, unit_values), make_texture(linear),
                      make_texture(pitched));
    finish("formats");

    const cudaResourceDesc canvas = resource_of(make_array(steps(8), {4, 2, 0}, cudaArraySurfaceLoadStore));
    cudaSurfaceObject_t surface = 0;
    CHECK(cudaCreateSurfaceObject(&surface, &canvas) == cudaSuccess);
    double_surface<<<1, dim3(4, 2)>>>(surface);
    float corner[2] = {};
    cudaMemcpy2DFromArray(corner, sizeof corner, canvas.res.array.array, sizeof corner, 1, sizeof corner, 1,
                          cudaMemcpyDeviceToHost);
    CHECK(corner[0] == 2 * 96 && corner[1] == 2 * 112);
    finish("surfaces");
    return failures != 0;
}
