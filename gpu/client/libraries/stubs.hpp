#pragma once

// Makes a table's CALLs into the functions that programs call.

#include "gpu/calls/libraries/declarations.hpp"
#include "gpu/client/libraries/forwarding.hpp"

#include <boost/preprocessor/punctuation/comma_if.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

#include <tuple>

namespace warproom::gpu::libraries {

template <class Function>
struct Declared;

template <class Returned, class... Parameters>
struct Declared<Returned(Parameters...)> {
    using Result = Returned;
    template <std::size_t Index>
    using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;
};

} // namespace warproom::gpu::libraries

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DECLARED(name) warproom::gpu::libraries::Declared<WARPROOM_TYPE_OF(name)>
#define PARAMETER(r, name, index, parameter)                                                                 \
    BOOST_PP_COMMA_IF(index) DECLARED(name)::Parameter<index> parameter
#define NAMES(...) __VA_ARGS__
#define STUB(name, parameters)                                                                               \
    extern "C" DECLARED(name)::Result name(                                                                  \
        BOOST_PP_SEQ_FOR_EACH_I(PARAMETER, name, BOOST_PP_VARIADIC_TO_SEQ parameters)) {                     \
        return static_cast<DECLARED(name)::Result>(                                                          \
            warproom::gpu::libraries::forward(#name, NAMES parameters));                                     \
    }
#define CALL(name, manner, devices, parameters, ...) STUB(name, parameters)
#define REAL(for_float, for_double, devices, parameters, ...)                                                \
    STUB(for_float, parameters) STUB(for_double, parameters)
#define STEP(...)
#define HANDWRITTEN(...)
// NOLINTEND(bugprone-macro-parentheses)
