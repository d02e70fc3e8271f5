// Tiled matrix multiplication
// Multiplies two matrices through tiles in shared memory, and times the kernel with events.

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int tile = 16;

// A CUDA call reports a failure only through its result, so check every one.
#define CHECK(call)                                                                                          \
    do {                                                                                                     \
        const cudaError_t status = (call);                                                                   \
        if (status != cudaSuccess) {                                                                         \
            std::fprintf(stderr, "%s failed: %s\n", #call, cudaGetErrorString(status));                      \
            std::exit(1);                                                                                    \
        }                                                                                                    \
    } while (false)

// Each block computes one tile of the product. Its threads fetch a tile of each input together, so that a
// value is read from device memory once and then used `tile` times from the much faster shared memory.
__global__ void multiply(const float* a, const float* b, float* product, int n) {
    __shared__ float a_tile[tile][tile];
    __shared__ float b_tile[tile][tile];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int row = blockIdx.y * tile + y;
    const int column = blockIdx.x * tile + x;

    float sum = 0;
    for (int start = 0; start < n; start += tile) {
        // A thread outside the matrix loads a zero and carries on: every thread must reach the barriers.
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        __syncthreads(); // the tiles are complete
        for (int k = 0; k < tile; ++k) {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        __syncthreads(); // nobody still reads them
    }
    if (row < n && column < n) {
        product[row * n + column] = sum;
    }
}

std::vector<float> multiply_on_host(const std::vector<float>& a, const std::vector<float>& b, int n) {
    std::vector<float> product(a.size());
    for (int row = 0; row < n; ++row) {
        for (int k = 0; k < n; ++k) {
            for (int column = 0; column < n; ++column) {
                product[row * n + column] += a[row * n + k] * b[k * n + column];
            }
        }
    }
    return product;
}

int main(int argc, char** argv) {
    const int n = argc > 1 ? std::atoi(argv[1]) : 256;
    if (n < 1 || n > 4096) {
        std::fprintf(stderr, "The argument is the size of the matrices, from 1 to 4096.\n");
        return 2;
    }

    // With small whole numbers every sum is exact, whatever the order of its terms.
    std::vector<float> a(n * n);
    std::vector<float> b(n * n);
    for (int i = 0; i < n * n; ++i) {
        a[i] = static_cast<float>(i % 7 - 3);
        b[i] = static_cast<float>(i % 5 - 2);
    }

    const size_t bytes = a.size() * sizeof(float);
    float* device_a = nullptr;
    float* device_b = nullptr;
    float* device_product = nullptr;
    CHECK(cudaMalloc(&device_a, bytes));
    CHECK(cudaMalloc(&device_b, bytes));
    CHECK(cudaMalloc(&device_product, bytes));
    CHECK(cudaMemcpy(device_a, a.data(), bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(device_b, b.data(), bytes, cudaMemcpyHostToDevice));

    // A launch returns before its kernel ends, so the host's clock cannot time it. Events are stamped by the
    // device when it reaches them.
    cudaEvent_t before;
    cudaEvent_t after;
    CHECK(cudaEventCreate(&before));
    CHECK(cudaEventCreate(&after));
    const int tiles = (n + tile - 1) / tile;
    CHECK(cudaEventRecord(before));
    multiply<<<dim3(tiles, tiles), dim3(tile, tile)>>>(device_a, device_b, device_product, n);
    CHECK(cudaGetLastError());
    CHECK(cudaEventRecord(after));
    CHECK(cudaEventSynchronize(after));
    float milliseconds = 0;
    CHECK(cudaEventElapsedTime(&milliseconds, before, after));

    std::vector<float> product(n * n);
    CHECK(cudaMemcpy(product.data(), device_product, bytes, cudaMemcpyDeviceToHost));
    CHECK(cudaEventDestroy(before));
    CHECK(cudaEventDestroy(after));
    CHECK(cudaFree(device_a));
    CHECK(cudaFree(device_b));
    CHECK(cudaFree(device_product));

    const double operations = 2.0 * n * n * n;
    std::printf("%d x %d matrices: %.3f ms, %.2f GFLOP/s\n", n, n, milliseconds,
                operations / milliseconds / 1e6);
    if (product != multiply_on_host(a, b, n)) {
        std::printf("FAILED: the product differs from the host's\n");
        return 1;
    }
    std::printf("PASSED: the product matches the host's\n");
    return 0;
}
