// A libcuda.so.1 whose answers are PLAYED_DRIVER="VERSION ERROR GPUS". With a version of -1 it dies.

#include <unistd.h>

#include <cstdlib>

namespace {

int answer(int place) {
    char* rest = std::getenv("PLAYED_DRIVER");
    long value = 0;
    for (int read = 0; rest != nullptr && read <= place; ++read) {
        value = std::strtol(rest, &rest, 10);
    }
    return static_cast<int>(value);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" int cuDriverGetVersion(int* version) {
    *version = answer(0);
    if (*version < 0) {
        ::_exit(1);
    }
    return 0;
}

extern "C" int cuInit(unsigned /*flags*/) {
    return answer(1);
}

extern "C" int cuDeviceGetCount(int* count) {
    *count = answer(2);
    return 0;
}
// NOLINTEND(readability-identifier-naming)
