// Warproom's libcufft. A plan's work area comes from cudaMalloc, like the rest of the run's memory.

#include "gpu/client/libraries/stubs.hpp"

#include <cuda_runtime_api.h>

#include "gpu/calls/libraries/cufft.def"

using namespace warproom::gpu::libraries;

namespace {

template <class Body>
cufftResult on_plan(cufftHandle plan, const Body& body) {
    return static_cast<cufftResult>(with_handle(cufft, to_word(plan), body));
}

void free_work_area(Handle& state) {
    if (state.memory != nullptr) {
        const KeptLastError kept;
        cudaFree(std::exchange(state.memory, nullptr));
    }
}

/// `shape` is the arguments between the plan and the size of its work area.
template <class... Shape>
cufftResult make_plan(const char* function, cufftHandle plan, std::size_t* work_size, const Shape&... shape) {
    return on_plan(plan, [&](Handle& state) -> int {
        if (const int status = forward(function, plan, shape..., work_size);
            status != 0 || !state.allocates) {
            return status;
        }
        free_work_area(state);
        std::size_t size = 0;
        if (work_size != nullptr) {
            size = *work_size;
        } else if (const int status = cufftGetSize(plan, &size)) {
            return status;
        }
        const KeptLastError kept;
        if (cudaMalloc(&state.memory, size) != cudaSuccess) {
            return CUFFT_ALLOC_FAILED;
        }
        return size == 0 ? 0 : forward("cufftSetWorkArea", plan, state.memory);
    });
}

template <class Make, class... Shape>
cufftResult create_and_make(cufftHandle* plan, Make make, const Shape&... shape) {
    if (const cufftResult status = cufftCreate(plan)) {
        return status;
    }
    std::size_t size = 0;
    const cufftResult status = make(*plan, shape..., &size);
    if (status != CUFFT_SUCCESS) {
        cufftDestroy(*plan);
    }
    return status;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cufftResult cufftPlan1d(cufftHandle* plan, int nx, cufftType type, int batch) {
    return create_and_make(plan, cufftMakePlan1d, nx, type, batch);
}

cufftResult cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType type) {
    return create_and_make(plan, cufftMakePlan2d, nx, ny, type);
}

cufftResult cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type) {
    return create_and_make(plan, cufftMakePlan3d, nx, ny, nz, type);
}

cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* n, int* in, int in_step, int in_gap, int* out,
                          int out_step, int out_gap, cufftType type, int batch) {
    return create_and_make(plan, cufftMakePlanMany, rank, n, in, in_step, in_gap, out, out_step, out_gap,
                           type, batch);
}

cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch, std::size_t* size) {
    return make_plan(__func__, plan, size, nx, type, batch);
}

cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, std::size_t* size) {
    return make_plan(__func__, plan, size, nx, ny, type);
}

cufftResult cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, std::size_t* size) {
    return make_plan(__func__, plan, size, nx, ny, nz, type);
}

cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int* n, int* in, int in_step, int in_gap, int* out,
                              int out_step, int out_gap, cufftType type, int batch, std::size_t* size) {
    return make_plan(__func__, plan, size, rank, n, in, in_step, in_gap, out, out_step, out_gap, type, batch);
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* n, long long* in, long long in_step,
                                long long in_gap, long long* out, long long out_step, long long out_gap,
                                cufftType type, long long batch, std::size_t* size) {
    return make_plan(__func__, plan, size, rank, n, in, in_step, in_gap, out, out_step, out_gap, type, batch);
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
    return on_plan(plan, [&](Handle& state) {
        state.stream = stream;
        return CUFFT_SUCCESS;
    });
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates) {
    return on_plan(plan, [&](Handle& state) {
        state.allocates = allocates != 0;
        return CUFFT_SUCCESS;
    });
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* area) {
    return on_plan(plan, [&](Handle& state) {
        const int status = forward("cufftSetWorkArea", plan, area);
        if (status == 0) {
            free_work_area(state);
        }
        return status;
    });
}

cufftResult cufftGetVersion(int* version) {
    if (version == nullptr) {
        return CUFFT_INVALID_VALUE;
    }
    *version = CUFFT_VERSION;
    return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(libraryPropertyType type, int* value) {
    return give_property(to_word(type), {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH}, value)
               ? CUFFT_SUCCESS
               : CUFFT_INVALID_TYPE;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
