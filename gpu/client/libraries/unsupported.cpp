// Every symbol of one of NVIDIA's libraries, defined weakly: a program links whatever it uses, and a real
// definition takes the place of the one here. NVIDIA's declarations must stay out of this file.

namespace warproom::gpu::libraries {
struct Library;
extern const Library cublas, curand, cufft;
int refuse_unsupported(const Library& library, const char* function) noexcept;
} // namespace warproom::gpu::libraries

#define UNSUPPORTED(library, name)                                                                           \
    extern "C" __attribute__((weak)) int name() {                                                            \
        return warproom::gpu::libraries::refuse_unsupported(warproom::gpu::libraries::library, #name);       \
    }
#include "library_symbols.def"
