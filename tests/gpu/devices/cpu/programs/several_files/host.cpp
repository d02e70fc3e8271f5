#include "parts.h"

#include <cuda_runtime_api.h>

int count_devices() {
    int count = 0;
    cudaGetDeviceCount(&count);
    return count;
}
