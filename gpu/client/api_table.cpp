// The runtime functions that calls.def describes in full, and the forms for per-thread default streams.

#include "gpu/client/session.hpp"
#include "gpu/client/streams.hpp"

#include <boost/preprocessor/punctuation/comma_if.hpp>
#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

using namespace warproom::gpu;

extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, std::size_t, cudaStream_t);

/// That of the last event among the arguments, or else the current one.
template <class... Arguments>
static int device_named(const void* handle, Arguments... arguments) {
    const auto note = [&]<class Argument>([[maybe_unused]] Argument argument) {
        if constexpr (std::is_same_v<Argument, cudaEvent_t>) {
            handle = argument;
        }
    };
    (note(arguments), ...);
    return Devices::of_handle(handle);
}

template <std::size_t Index, class Function>
struct ParameterOf;
template <std::size_t Index, class... Parameters>
struct ParameterOf<Index, cudaError_t(Parameters...)> {
    using Type = std::tuple_element_t<Index, std::tuple<Parameters...>>;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PARAMETER(r, data, index, kind) BOOST_PP_COMMA_IF(index) kind::Api argument_##index
#define ARGUMENT(r, data, index, kind) , argument_##index
#define FOR_EACH(macro, ...)                                                                                 \
    __VA_OPT__(BOOST_PP_SEQ_FOR_EACH_I(macro, , BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)))

#define CALL(number, name, effect, handler, ...)                                                             \
    extern "C" cudaError_t name(FOR_EACH(PARAMETER, __VA_ARGS__)) {                                          \
        return Session::call_on(                                                                             \
            device_named(nullptr FOR_EACH(ARGUMENT, __VA_ARGS__)),                                           \
            [&](Session& session) { session.send(calls::name FOR_EACH(ARGUMENT, __VA_ARGS__)); });           \
    }
#define STEP(...)
#define HANDWRITTEN(...)
#include "gpu/calls/calls.def"

// nvcc's --default-stream per-thread turns each of these into a function with a suffix.
#define TYPED_PARAMETER(z, index, name) ParameterOf<index, decltype(name)>::Type argument_##index
#define PER_THREAD(name, suffix, count)                                                                      \
    extern "C" cudaError_t name##suffix(BOOST_PP_ENUM(count, TYPED_PARAMETER, name)) {                       \
        const PerThreadDefault scope;                                                                        \
        return name(BOOST_PP_ENUM_PARAMS(count, argument_));                                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

PER_THREAD(__cudaLaunchKernel, _ptsz, 6)
PER_THREAD(cudaEventRecordWithFlags, _ptsz, 3)
PER_THREAD(cudaEventRecord, _ptsz, 2)
PER_THREAD(cudaFreeAsync, _ptsz, 2)
PER_THREAD(cudaGraphLaunch, _ptsz, 2)
PER_THREAD(cudaGraphUpload, _ptsz, 2)
PER_THREAD(cudaLaunchCooperativeKernel, _ptsz, 6)
PER_THREAD(cudaLaunchHostFunc, _ptsz, 3)
PER_THREAD(cudaLaunchKernelExC, _ptsz, 3)
PER_THREAD(cudaLaunchKernel, _ptsz, 6)
PER_THREAD(cudaMallocAsync, _ptsz, 3)
PER_THREAD(cudaMallocFromPoolAsync, _ptsz, 4)
PER_THREAD(cudaMemcpy2DArrayToArray, _ptds, 9)
PER_THREAD(cudaMemcpy2DAsync, _ptsz, 8)
PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz, 9)
PER_THREAD(cudaMemcpy2DFromArray, _ptds, 8)
PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz, 9)
PER_THREAD(cudaMemcpy2DToArray, _ptds, 8)
PER_THREAD(cudaMemcpy2D, _ptds, 7)
PER_THREAD(cudaMemcpy3DAsync, _ptsz, 2)
PER_THREAD(cudaMemcpy3D, _ptds, 1)
PER_THREAD(cudaMemcpyAsync, _ptsz, 5)
PER_THREAD(cudaMemcpyFromArray, _ptds, 6)
PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz, 6)
PER_THREAD(cudaMemcpyFromSymbol, _ptds, 5)
PER_THREAD(cudaMemcpyToArray, _ptds, 6)
PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz, 6)
PER_THREAD(cudaMemcpyToSymbol, _ptds, 5)
PER_THREAD(cudaMemcpy, _ptds, 4)
PER_THREAD(cudaMemset2DAsync, _ptsz, 6)
PER_THREAD(cudaMemset2D, _ptds, 5)
PER_THREAD(cudaMemset3DAsync, _ptsz, 4)
PER_THREAD(cudaMemset3D, _ptds, 3)
PER_THREAD(cudaMemsetAsync, _ptsz, 4)
PER_THREAD(cudaMemset, _ptds, 3)
PER_THREAD(cudaStreamAddCallback, _ptsz, 4)
PER_THREAD(cudaStreamAttachMemAsync, _ptsz, 4)
PER_THREAD(cudaStreamBeginCapture, _ptsz, 2)
PER_THREAD(cudaStreamEndCapture, _ptsz, 2)
PER_THREAD(cudaStreamGetAttribute, _ptsz, 3)
PER_THREAD(cudaStreamGetFlags, _ptsz, 2)
PER_THREAD(cudaStreamGetId, _ptsz, 2)
PER_THREAD(cudaStreamGetPriority, _ptsz, 2)
PER_THREAD(cudaStreamIsCapturing, _ptsz, 2)
PER_THREAD(cudaStreamQuery, _ptsz, 1)
PER_THREAD(cudaStreamSetAttribute, _ptsz, 3)
PER_THREAD(cudaStreamSynchronize, _ptsz, 1)
PER_THREAD(cudaStreamWaitEvent, _ptsz, 3)
#if CUDART_VERSION >= 12080
PER_THREAD(cudaStreamGetDevice, _ptsz, 2)
#endif
#if CUDART_VERSION >= 13000
PER_THREAD(cudaMemPrefetchAsync, _ptsz, 5)
PER_THREAD(cudaStreamGetCaptureInfo, _ptsz, 7)
#else
PER_THREAD(cudaMemPrefetchAsync, _ptsz, 4)
PER_THREAD(cudaMemPrefetchAsync_v2, _ptsz, 5)
PER_THREAD(cudaStreamGetCaptureInfo_v2, _ptsz, 6)
PER_THREAD(cudaStreamGetCaptureInfo_v3, _ptsz, 7)
#endif
