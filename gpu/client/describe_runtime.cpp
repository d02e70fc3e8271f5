// Run at build time, against NVIDIA's runtime: programs must print the same words through ours.

#include <cuda_runtime_api.h>

#include <iomanip>
#include <iostream>
#include <string_view>

int main() {
    constexpr int unused_number = cudaErrorApiFailureBase + 1;
    const std::string_view unknown = cudaGetErrorName(static_cast<cudaError_t>(unused_number));
    for (int number = 0; number <= unused_number; ++number) {
        const auto error = static_cast<cudaError_t>(number);
        if (cudaGetErrorName(error) != unknown || number == unused_number) {
            std::cout << "ErrorText{" << number << ", " << std::quoted(cudaGetErrorName(error)) << ", "
                      << std::quoted(cudaGetErrorString(error)) << "},\n";
        }
    }
}
