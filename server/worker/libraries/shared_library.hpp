#pragma once

#include "gpu/calls/libraries/routine.hpp"

#include <unordered_map>

namespace warproom::gpu::libraries {

/// Thrown to make the program's call return `status`, and to tell the student why.
struct Refused {
    int status = 0;
    std::string complaint;
};

/// A library that is opened at run time, so that a worker starts without it. It is never closed.
class SharedLibrary {
public:
    /// Both throw Refused, with a status of `served`.
    explicit SharedLibrary(const Library& served);
    SharedLibrary(const Library& served, const char* file, const char* remedy);

    /// Throws Refused if the library is too old to have it.
    void* find(const std::string& name);
    template <class Function>
    Function* find(const std::string& name) {
        return reinterpret_cast<Function*>(find(name));
    }

private:
    const Library& served_;
    const char* file_;
    void* handle_ = nullptr;
    std::unordered_map<std::string, void*> functions_;
};

/// A function of `library`, with the type that NVIDIA's header gives it.
#define WARPROOM_FUNCTION(library, name) (library).find<decltype(::name)>(#name)

} // namespace warproom::gpu::libraries
