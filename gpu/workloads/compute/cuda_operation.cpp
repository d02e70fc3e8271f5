#include "core/home/files.hpp"
#include "core/process/capture.hpp"
#include "gpu/workloads/compute/cuda_engine.hpp"

#include <dlfcn.h>

namespace warproom::compute {
namespace {

/// The compiler knows the kernel's parameters, so it is made to spell them, in the letters of Parameter.
constexpr const char* description = R"(
#include <type_traits>

template <class Type>
constexpr char warproom_letter() {
    using Pointee = std::remove_cv_t<std::remove_pointer_t<Type>>;
    constexpr bool is_pointer = std::is_pointer_v<Type>;
    if constexpr (std::is_same_v<Pointee, int> || std::is_same_v<Pointee, unsigned>) {
        return is_pointer ? 'I' : 'i';
    } else if constexpr (std::is_same_v<Pointee, float>) {
        return is_pointer ? 'F' : 'f';
    } else if constexpr (std::is_same_v<Pointee, double>) {
        return is_pointer ? 'D' : 'd';
    } else {
        return is_pointer ? 'B' : std::is_integral_v<Type> && sizeof(Type) == 8 ? 'l' : '?';
    }
}

template <class... Types>
const void* warproom_describe(void (*kernel)(Types...), const char** letters) {
    static constexpr char text[] = {warproom_letter<Types>()..., '\0'};
    *letters = text;
    return reinterpret_cast<const void*>(kernel);
}

extern "C" __attribute__((visibility("default"))) const void* warproom_operation(const char** letters) {
    return warproom_describe()";

} // namespace

CudaOperation load_cuda_operation(const std::string& name, const std::string& source, int architecture,
                                  const std::string& warproom) {
    const TemporaryFolder folder;
    const std::string file = name + ".cu";
    write_file(folder.path() / file, source + "\n" + description + name + ", letters);\n}\n");
    const Captured compiler = run_and_capture(
        {.program = warproom,
         .arguments = {"compile-on-node", std::to_string(architecture), "shared", "operation.so", file},
         .folder = folder.path()});
    if (compiler.status.code == 1) {
        throw DeviceFailure(Reason::does_not_compile,
                            "The CUDA source of " + name + " did not compile.\n" + compiler.errors);
    }
    if (!compiler.status.succeeded()) {
        throw DeviceFailure(Reason::unavailable,
                            "CUDA source cannot be compiled on this machine. " + compiler.errors);
    }
    void* library = ::dlopen((folder.path() / "operation.so").c_str(), RTLD_NOW);
    void* describe = library != nullptr ? ::dlsym(library, "warproom_operation") : nullptr;
    if (describe == nullptr) {
        throw DeviceFailure(Reason::does_not_compile, name + " could not be loaded: " + ::dlerror() + ".");
    }
    const char* letters = "";
    CudaOperation operation{reinterpret_cast<const void* (*)(const char**)>(describe)(&letters)};
    for (const char letter : std::string_view(letters)) {
        operation.parameters.push_back(static_cast<Parameter>(letter));
    }
    return operation;
}

} // namespace warproom::compute
