// Takes far longer on a CPU device with one core than on any other. With an argument, it only holds its
// device until its input ends.

#include <cstdio>

__global__ void spin(long long nanoseconds) {
    for (const long long start = clock64(); clock64() - start < nanoseconds;) {
    }
}

int main(int argc, char**) {
    cudaDeviceProp device{};
    cudaGetDeviceProperties(&device, 0);
    spin<<<1, 1>>>(argc == 1 && device.multiProcessorCount == 1 ? 400'000'000 : 1'000'000);
    std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
    std::fflush(stdout);
    while (argc > 1 && std::getchar() != EOF) {
    }
}
