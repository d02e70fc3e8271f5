#include "gpu/devices/cpu/compiler/build.hpp"

#include <cstdio>

using namespace warproom::gpu::cpu;

int main(int argc, char** argv) {
    constexpr int does_not_compile = 1;
    constexpr int wrong_usage = 2;
    constexpr int lacks_tools = 125;
    int failure_status = wrong_usage;
    try {
        const Options options = parse_options({argv + 1, argv + argc});
        if (options.wants_help) {
            std::fputs(usage, stdout);
            return 0;
        }
        failure_status = lacks_tools;
        const Toolchain toolchain = find_toolchain();
        failure_status = does_not_compile;
        return build_program(options, toolchain) ? 0 : does_not_compile;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "warproom-cpu-compiler: %s\n", error.what());
        return failure_status;
    }
}
