// Warproom's libcublas: the table's calls, a handle's state, and copies of vectors and matrices.

#include "gpu/client/libraries/stubs.hpp"

#include <cuda_runtime_api.h>

#include "gpu/calls/libraries/cublas.def"

using namespace warproom::gpu::libraries;

namespace {

struct StatusText {
    const char* name;
    const char* description;
};

const StatusText& text_of(Word status) {
    static constexpr std::array texts{
#include "status_texts.def"
    };
    return texts[std::min(status, texts.size() - 1)];
}

/// Runs `change(Handle&)` if the call's other arguments are valid.
template <class Change>
cublasStatus_t on_handle(cublasHandle_t handle, bool is_valid, const Change& change) {
    return static_cast<cublasStatus_t>(with_handle(cublas, to_word(handle), [&](Handle& state) {
        if (!is_valid) {
            return CUBLAS_STATUS_INVALID_VALUE;
        }
        change(state);
        return CUBLAS_STATUS_SUCCESS;
    }));
}

struct Shape {
    int rows;
    int columns;
    int element_bytes;
    bool is_vector = false; ///< a matrix of one row
};

/// `stream` is empty for the functions without "Async".
cublasStatus_t copy_matrix(Shape shape, const void* from, int from_lead, void* to, int to_lead,
                           cudaMemcpyKind kind, std::optional<cudaStream_t> stream = {}) {
    if (shape.rows < 0 || shape.columns < 0 || shape.element_bytes <= 0 || from_lead <= 0 || to_lead <= 0) {
        // NVIDIA's takes a vector's negative length for a huge one.
        return shape.is_vector && shape.columns < 0 ? CUBLAS_STATUS_MAPPING_ERROR
                                                    : CUBLAS_STATUS_INVALID_VALUE;
    }
    if (shape.rows == 0 || shape.columns == 0) {
        return CUBLAS_STATUS_SUCCESS;
    }
    const KeptLastError kept;
    const auto bytes = [&](int elements) { return static_cast<std::size_t>(elements) * shape.element_bytes; };
    const std::size_t width = bytes(shape.rows);
    cudaError_t status = cudaSuccess;
    if (from_lead == shape.rows && to_lead == shape.rows) {
        const std::size_t size = width * shape.columns;
        status = stream ? cudaMemcpyAsync(to, from, size, kind, *stream) : cudaMemcpy(to, from, size, kind);
    } else if (stream) {
        status = cudaMemcpy2DAsync(to, bytes(to_lead), from, bytes(from_lead), width, shape.columns, kind,
                                   *stream);
    } else {
        status = cudaMemcpy2D(to, bytes(to_lead), from, bytes(from_lead), width, shape.columns, kind);
    }
    return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
    if (const int status = forward(__func__, handle)) {
        return static_cast<cublasStatus_t>(status);
    }
    return cublasSetPointerMode_v2(*handle, CUBLAS_POINTER_MODE_HOST);
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    return on_handle(handle, true, [&](Handle&) {
        // Programs rely on the real one's waiting for the device.
        const KeptLastError kept;
        cudaDeviceSynchronize();
        end_handle(to_word(handle));
    });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
    return on_handle(handle, true, [&](Handle& state) {
        state.stream = stream;
        state.modes.workspace.reset();
    });
}

cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
    return on_handle(handle, stream != nullptr, [&](Handle& state) { *stream = state.stream; });
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
    return on_handle(handle, to_word(mode) <= CUBLAS_POINTER_MODE_DEVICE,
                     [&](Handle& state) { state.modes.on_host = mode == CUBLAS_POINTER_MODE_HOST; });
}

cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
    return on_handle(handle, mode != nullptr, [&](Handle& state) {
        *mode = state.modes.on_host ? CUBLAS_POINTER_MODE_HOST : CUBLAS_POINTER_MODE_DEVICE;
    });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    return on_handle(handle, to_word(mode) < 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION,
                     [&](Handle& state) { state.modes.math = mode; });
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
    return on_handle(handle, mode != nullptr,
                     [&](Handle& state) { *mode = static_cast<cublasMath_t>(state.modes.math); });
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
    return on_handle(handle, to_word(mode) <= CUBLAS_ATOMICS_ALLOWED,
                     [&](Handle& state) { state.modes.atomics = mode; });
}

cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
    return on_handle(handle, mode != nullptr,
                     [&](Handle& state) { *mode = static_cast<cublasAtomicsMode_t>(state.modes.atomics); });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t size) {
    return on_handle(handle, true,
                     [&](Handle& state) { state.modes.workspace = {to_word(workspace), size}; });
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t /*handle*/, int* version) {
    if (version == nullptr) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    *version = CUBLAS_VERSION;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
    return give_property(to_word(type), {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH}, value)
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_INVALID_VALUE;
}

const char* cublasGetStatusName(cublasStatus_t status) {
    return text_of(to_word(status)).name;
}

const char* cublasGetStatusString(cublasStatus_t status) {
    return text_of(to_word(status)).description;
}

cublasStatus_t cublasSetVector(int n, int size, const void* x, int incx, void* y, int incy) {
    return copy_matrix({1, n, size, true}, x, incx, y, incy, cudaMemcpyHostToDevice);
}

cublasStatus_t cublasGetVector(int n, int size, const void* x, int incx, void* y, int incy) {
    return copy_matrix({1, n, size, true}, x, incx, y, incy, cudaMemcpyDeviceToHost);
}

cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb) {
    return copy_matrix({rows, columns, size}, a, lda, b, ldb, cudaMemcpyHostToDevice);
}

cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb) {
    return copy_matrix({rows, columns, size}, a, lda, b, ldb, cudaMemcpyDeviceToHost);
}

cublasStatus_t cublasSetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy,
                                    cudaStream_t stream) {
    return copy_matrix({1, n, size, true}, x, incx, y, incy, cudaMemcpyHostToDevice, stream);
}

cublasStatus_t cublasGetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy,
                                    cudaStream_t stream) {
    return copy_matrix({1, n, size, true}, x, incx, y, incy, cudaMemcpyDeviceToHost, stream);
}

cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb,
                                    cudaStream_t stream) {
    return copy_matrix({rows, columns, size}, a, lda, b, ldb, cudaMemcpyHostToDevice, stream);
}

cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb,
                                    cudaStream_t stream) {
    return copy_matrix({rows, columns, size}, a, lda, b, ldb, cudaMemcpyDeviceToHost, stream);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
