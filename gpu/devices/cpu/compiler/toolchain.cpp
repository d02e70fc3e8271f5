#include "gpu/devices/cpu/compiler/toolchain.hpp"

#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"
#include "core/process/process.hpp"

#include <sys/utsname.h>

#include <cstdlib>

namespace warproom::gpu::cpu {
namespace {

constexpr const char* install_toolkit =
    "Install CUDA Toolkit " WARPROOM_CUDA_MAJOR " (NVIDIA's package cuda-toolkit-" WARPROOM_CUDA_MAJOR
    ", or `conda install -c conda-forge cuda-nvcc cuda-cudart-dev cuda-version=" WARPROOM_CUDA_MAJOR
    "`), then put its nvcc on PATH or set CUDA_HOME to its folder. No GPU or driver is needed.";
constexpr const char* runtime_name = "libcudart.so." WARPROOM_CUDA_MAJOR;

bool is_there(const Path& path) {
    std::error_code error;
    return exists(path, error);
}

std::optional<Path> from_environment(const char* variable) {
    const char* value = std::getenv(variable);
    return value == nullptr || *value == '\0' ? std::nullopt : std::optional<Path>(value);
}

Path find_clang() {
    if (const auto chosen = from_environment("WARPROOM_CLANG")) {
        if (is_there(*chosen)) {
            return *chosen;
        }
        throw Failure(Cause::not_found,
                      "WARPROOM_CLANG names " + chosen->string() +
                          ", which does not exist. Unset it, and `sudo apt install clang-19`.");
    }
    if (const auto found = find_program("clang-19")) {
        return *found;
    }
    if (is_there(WARPROOM_BUILT_WITH_CLANG)) {
        return WARPROOM_BUILT_WITH_CLANG;
    }
    throw Failure(Cause::not_found, "The CPU device needs clang 19. Run `sudo apt install clang-19`, or set "
                                    "WARPROOM_CLANG to the path of one.");
}

/// Fills in the toolkit's folders, if `root` holds one of the right major version.
bool use_toolkit(const Path& root, Toolchain& toolchain) {
    utsname system{};
    uname(&system);
    const Path targets = root / "targets";
    for (const Path& base :
         {targets / (std::string(system.machine) + "-linux"), targets / "sbsa-linux", root}) {
        for (const Path& libraries : {base / "lib64", base / "lib"}) {
            if (is_there(base / "include/crt/host_defines.h") && is_there(base / "include/cuda_runtime.h") &&
                is_there(libraries / runtime_name)) {
                toolchain.cuda_headers = absolute(base / "include").lexically_normal();
                toolchain.cuda_libraries = libraries;
                toolchain.cuda_runtime = libraries / runtime_name;
                return true;
            }
        }
    }
    return false;
}

void find_toolkit(Toolchain& toolchain) {
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const auto root = from_environment(variable)) {
            if (use_toolkit(*root, toolchain)) {
                return;
            }
            throw Failure(Cause::not_found, variable + (" names " + root->string()) +
                                                ", which holds no CUDA Toolkit " WARPROOM_CUDA_MAJOR ". " +
                                                install_toolkit);
        }
    }
    const auto nvcc = find_program("nvcc");
    if (!(nvcc && use_toolkit(canonical(*nvcc).parent_path().parent_path(), toolchain)) &&
        !use_toolkit(WARPROOM_BUILT_WITH_TOOLKIT, toolchain) && !use_toolkit("/usr/local/cuda", toolchain)) {
        throw Failure(Cause::not_found,
                      std::string("The CPU device needs the CUDA Toolkit's headers. ") + install_toolkit);
    }
}

} // namespace

Toolchain find_toolchain() {
    const Path own = library_folder() / "cpu";
    Toolchain toolchain{.clang = find_clang(),
                        .own_headers = own / "include",
                        .own_libraries = library_folder(),
                        .kernel_library = own / "kernel-library.bc",
                        .served_functions = own / "library-functions.txt"};
    find_toolkit(toolchain);
    if (!is_there(toolchain.kernel_library)) {
        throw Failure(Cause::not_found,
                      toolchain.kernel_library.string() + " is missing. Build or install Warproom again.");
    }
    return toolchain;
}

} // namespace warproom::gpu::cpu
