#pragma once

// Turns a plain function, which throws Refused, into an entry of the ICD's table.

#include "gpu/client/opencl/objects.hpp"

namespace warproom::gpu::opencl {

template <auto Body>
struct Guarded;

/// It returns its status.
template <class... Parameters, void (*Body)(Parameters...)>
struct Guarded<Body> {
    static cl_int call(Parameters... arguments) noexcept {
        return Session::run([&] { Body(arguments...); });
    }
};

/// It returns a pointer, and its status through a further parameter.
template <class Made, class... Parameters, Made* (*Body)(Parameters...)>
struct Guarded<Body> {
    static Made* call(Parameters... arguments, cl_int* status) noexcept {
        Made* made = nullptr;
        const cl_int result = Session::run([&] { made = Body(arguments...); });
        if (status != nullptr) {
            *status = result;
        }
        return made;
    }
};

// A FUNCTION of the table that no file provides fails to link.
namespace entries {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define FUNCTION(function, note) extern const decltype(cl_icd_dispatch::function) function;
#include "gpu/calls/opencl/calls.def"
} // namespace entries

#define PROVIDE_BARE(function, body) const decltype(cl_icd_dispatch::function) entries::function = body;
#define PROVIDE(function, body) PROVIDE_BARE(function, Guarded<body>::call)

} // namespace warproom::gpu::opencl
