#pragma once

// NVIDIA's declarations of the libraries that this build has.

#ifdef WARPROOM_WITH_CUBLAS
#include <cublas_v2.h>
#endif
#ifdef WARPROOM_WITH_CURAND
#include <curand.h>
#endif
#ifdef WARPROOM_WITH_CUFFT
#include <cufft.h>
#endif

#include <type_traits>

namespace warproom::gpu::libraries {

template <class Function>
Function* exported(Function*);

#ifdef WARPROOM_WITH_CUBLAS
// cuBLAS's header overloads three names for old programs. These pick the function that the library has.
template <class Input, class Output, class... Batch>
using TypedGemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                 const void*, Input, cudaDataType, int, Input, cudaDataType, int, const void*,
                                 Output, cudaDataType, int, Batch..., cublasComputeType_t, cublasGemmAlgo_t);
using SingleGemm = TypedGemm<const void*, void*>;
using BatchedGemm = TypedGemm<const void* const*, void* const*, int>;
using StridedGemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                   const void*, const void*, cudaDataType, int, long long, const void*,
                                   cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                                   long long, int, cublasComputeType_t, cublasGemmAlgo_t);
SingleGemm* exported(SingleGemm*);
BatchedGemm* exported(BatchedGemm*);
StridedGemm* exported(StridedGemm*);
#endif

} // namespace warproom::gpu::libraries

/// The type of a library's function. Naming it does not make the caller depend on the library.
#define WARPROOM_TYPE_OF(name) std::remove_pointer_t<decltype(warproom::gpu::libraries::exported(&::name))>
