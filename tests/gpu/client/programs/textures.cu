// Arrays, textures and surfaces.

#include "observe.cuh"

#include <numeric>
#include <vector>

__global__ void read_2d(cudaTextureObject_t texture, float x, float y) {
    printf("%.3f\n", tex2D<float>(texture, x, y));
}

__global__ void read_3d(cudaTextureObject_t texture) {
    printf("%.3f\n", tex3D<float>(texture, 1.5F, 2.5F, 3.5F));
}

__global__ void read_linear(cudaTextureObject_t texture) {
    printf("%.3f\n", tex1Dfetch<float>(texture, 21));
}

__global__ void negate(cudaSurfaceObject_t surface) {
    const int x = threadIdx.x * sizeof(float);
    surf2Dwrite(-surf2Dread<float>(surface, x, threadIdx.y), surface, x, threadIdx.y);
}

constexpr size_t side = 8;
constexpr size_t row = side * sizeof(float);

std::vector<float> counting() {
    std::vector<float> values(side * side * side);
    std::iota(values.begin(), values.end(), 0.0F);
    return values;
}

cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
}

void arrays() {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    std::vector<float> host = counting();
    cudaArray_t first = nullptr;
    cudaArray_t second = nullptr;
    cudaExtent extent{};
    SHOW(cudaMallocArray(&first, &format, side, side));
    SHOW(cudaMallocArray(&second, &format, side, side));
    SHOW(cudaMemcpy2DToArray(first, 0, 0, host.data(), 2 * row, row, side, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DArrayToArray(second, 0, 0, first, 0, 0, row, side));
    SHOW(cudaMemcpy2DFromArray(host.data(), row, second, 4, 2, 8, 3, cudaMemcpyDeviceToHost));
    SHOW(cudaArrayGetInfo(nullptr, &extent, nullptr, first));
    std::printf("%.0f %.0f %.0f; %zu %zu\n", host[0], host[2], host[2 * side + 1], extent.height,
                extent.depth);
    SHOW(cudaMemcpy2DToArray(first, 4, 0, host.data(), row, row, side, cudaMemcpyHostToDevice));
    SHOW(cudaFreeArray(first));
    SHOW(cudaFreeArray(nullptr));
    const cudaChannelFormatDesc odd{32, 32, 32, 0, cudaChannelFormatKindFloat};
    SHOW(cudaMallocArray(&first, &odd, side, side));
}

void textures() {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    std::vector<float> host = counting();
    cudaArray_t array = nullptr;
    cudaTextureObject_t texture = 0;
    cudaMallocArray(&array, &format, side, side);
    cudaMemcpy2DToArray(array, 0, 0, host.data(), row, row, side, cudaMemcpyHostToDevice);
    cudaResourceDesc resource = resource_of(array);
    cudaTextureDesc sampling{};
    sampling.filterMode = cudaFilterModeLinear;
    sampling.normalizedCoords = 1;
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    read_2d<<<1, 1>>>(texture, 1.25F, 0.5F);
    cudaDeviceSynchronize();
    SHOW(cudaDestroyTextureObject(texture));

    cudaMemcpy3DParms copy{};
    copy.extent = make_cudaExtent(side, side, side);
    copy.srcPtr = make_cudaPitchedPtr(host.data(), row, side, side);
    copy.kind = cudaMemcpyHostToDevice;
    SHOW(cudaMalloc3DArray(&copy.dstArray, &format, copy.extent));
    SHOW(cudaMemcpy3D(&copy));
    resource = resource_of(copy.dstArray);
    sampling = {};
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    read_3d<<<1, 1>>>(texture);

    float* block = nullptr;
    cudaMalloc(&block, side * row);
    cudaMemcpy(block, host.data(), side * row, cudaMemcpyHostToDevice);
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {block, format, side * row};
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    read_linear<<<1, 1>>>(texture);
    cudaDeviceSynchronize();
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {block, format, side, side, row};
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    read_2d<<<1, 1>>>(texture, 3, 100);
    cudaDeviceSynchronize();

    resource.res.pitch2D.desc = cudaCreateChannelDesc<int>();
    sampling.filterMode = cudaFilterModeLinear;
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
}

void surfaces() {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    std::vector<float> host = counting();
    cudaArray_t array = nullptr;
    cudaSurfaceObject_t surface = 0;
    cudaMallocArray(&array, &format, side, side, cudaArraySurfaceLoadStore);
    cudaMemcpy2DToArray(array, 0, 0, host.data(), row, row, side, cudaMemcpyHostToDevice);
    const cudaResourceDesc resource = resource_of(array);
    SHOW(cudaCreateSurfaceObject(&surface, &resource));
    negate<<<1, dim3(side, side)>>>(surface);
    cudaMemcpy2DFromArray(host.data(), row, array, 0, 0, row, side, cudaMemcpyDeviceToHost);
    std::printf("%.0f %.0f\n", host[1], host[63]);
    SHOW(cudaDestroySurfaceObject(surface));
}

int main(int argc, char** argv) {
    return play(argc, argv, {{"arrays", arrays}, {"textures", textures}, {"surfaces", surfaces}});
}
