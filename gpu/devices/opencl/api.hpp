#pragma once

// OpenCL's declarations, with a type for every entry of an ICD's table, old or new.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include <CL/cl_icd.h>

namespace warproom::gpu::opencl {

/// Thrown inside the ICD and the worker; the call returns `status`.
struct Refused {
    cl_int status = CL_SUCCESS;
};

inline void check(cl_int status) {
    if (status != CL_SUCCESS) {
        throw Refused{status};
    }
}

inline void check(bool holds, cl_int otherwise) {
    if (!holds) {
        throw Refused{otherwise};
    }
}

} // namespace warproom::gpu::opencl
