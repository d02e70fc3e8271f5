// Run at build time, against NVIDIA's cuBLAS: programs must print the same words through ours.

#include <cublas_v2.h>

#include <cstdio>

int main() {
    // The last is a number that no status has.
    for (int number = 0; number <= CUBLAS_STATUS_LICENSE_ERROR + 1; ++number) {
        const auto status = static_cast<cublasStatus_t>(number);
        std::printf("StatusText{R\"(%s)\", R\"(%s)\"},\n", cublasGetStatusName(status),
                    cublasGetStatusString(status));
    }
}
