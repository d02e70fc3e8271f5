// The runtime functions that calls.def describes in full.

#include "gpu/client/session.hpp"

#include <boost/preprocessor/punctuation/comma_if.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <cuda_runtime_api.h>

using namespace warproom::gpu;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PARAMETER(r, data, index, kind) BOOST_PP_COMMA_IF(index) kind::Api argument_##index
#define ARGUMENT(r, data, index, kind) , argument_##index
#define FOR_EACH(macro, ...)                                                                                 \
    __VA_OPT__(BOOST_PP_SEQ_FOR_EACH_I(macro, , BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)))

#define CALL(number, name, effect, handler, ...)                                                             \
    extern "C" cudaError_t name(FOR_EACH(PARAMETER, __VA_ARGS__)) {                                          \
        return Session::call(                                                                                \
            [&](Session& session) { session.send(calls::name FOR_EACH(ARGUMENT, __VA_ARGS__)); });           \
    }
#define STEP(...)
#define HANDWRITTEN(...)
#include "gpu/calls/calls.def"
// NOLINTEND(bugprone-macro-parentheses)

extern "C" cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

extern "C" cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}
