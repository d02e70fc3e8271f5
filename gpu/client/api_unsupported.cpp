// Every symbol of NVIDIA's runtime, defined weakly: a program links whatever it uses, and a real definition
// elsewhere in this library takes the place of the one here. CUDA's declarations must stay out of this file.

namespace warproom::gpu {
int refuse_unsupported(const char* function) noexcept;
}

#define UNSUPPORTED(name)                                                                                    \
    extern "C" __attribute__((weak)) int name() {                                                            \
        return warproom::gpu::refuse_unsupported(#name);                                                     \
    }
#include "runtime_symbols.def"
