#include "gpu/devices/cpu/compiler/build.hpp"

#include <cstdio>

using namespace warproom::gpu::cpu;

int main(int argc, char** argv) {
    int failure_status = 2;
    try {
        const Options options = parse_options({argv + 1, argv + argc});
        if (options.wants_help) {
            std::fputs(usage, stdout);
            return 0;
        }
        failure_status = 1;
        return build_program(options, find_toolchain()) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "warproom-cpu-compiler: %s\n", error.what());
        return failure_status;
    }
}
