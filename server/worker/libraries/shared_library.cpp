#include "server/worker/libraries/shared_library.hpp"

#include <dlfcn.h>

namespace warproom::gpu::libraries {
namespace {

void* open_unless_ours(const std::string& path) {
    void* handle = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    // A node that was started inside `warproom shell` finds Warproom's own stand-in first.
    if (handle != nullptr && ::dlsym(handle, "__cudaWarproomWork") != nullptr) {
        ::dlclose(handle);
        return nullptr;
    }
    return handle;
}

} // namespace

SharedLibrary::SharedLibrary(const Library& served)
    : SharedLibrary(served, served.file,
                    "install the CUDA Toolkit's libraries there, in /usr/local/cuda or on LD_LIBRARY_PATH") {}

SharedLibrary::SharedLibrary(const Library& served, const char* file, const char* remedy)
    : served_(served), file_(file) {
    for (const std::string folder : {"", "/usr/local/cuda/lib64/", TOOLKIT_LIBRARIES "/"}) {
        handle_ = open_unless_ours(folder + file);
        if (handle_ != nullptr) {
            return;
        }
    }
    throw Refused{served.unavailable, std::string("The program uses ") + served.name +
                                          ", but the server has no " + file + ". The lab's admin must " +
                                          remedy + "."};
}

void* SharedLibrary::find(const std::string& name) {
    void*& function = functions_[name];
    if (function == nullptr) {
        function = ::dlsym(handle_, name.c_str());
    }
    if (function == nullptr) {
        throw Refused{served_.unsupported, std::string("The server's ") + file_ + " has no " + name +
                                               ". The lab's admin must install a newer one."};
    }
    return function;
}

} // namespace warproom::gpu::libraries
