// The three tables, as data.

#include "gpu/calls/libraries/declarations.hpp"
#include "gpu/calls/libraries/routine.hpp"

#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/size.hpp>

#include <unordered_map>

namespace warproom::gpu::libraries {
namespace {

template <class Function>
struct Parts;

template <class Result, class... Parameters>
struct Parts<Result(Parameters...)> {
    template <std::size_t... Index>
    static int invoke(void* function, const Word* words) {
        return reinterpret_cast<Result (*)(Parameters...)>(function)(from_word<Parameters>(words[Index])...);
    }

    template <std::size_t... Index>
    static constexpr Signature signature(std::index_sequence<Index...>) {
        // NOLINTBEGIN(bugprone-sizeof-expression)
        return {sizeof...(Index), ((unsigned{sizeof(Parameters) == 4} << Index) | ...),
                ((unsigned{std::is_pointer_v<Parameters>} << Index) | ...),
                ((unsigned{!std::is_const_v<std::remove_pointer_t<Parameters>>} << Index) | ...),
                &invoke<Index...>};
        // NOLINTEND(bugprone-sizeof-expression)
    }
};

// Rules that several entries share.

struct Matrix {
    Argument pointer;
    Argument lead;
};

[[maybe_unused]] void product(Usage& is, Argument op_a, Argument op_b, std::int64_t m, std::int64_t n,
                              std::int64_t k, Matrix a, Matrix b, Matrix c,
                              std::array<std::int64_t, 3> strides = {}, std::int64_t count = 1) {
    is.operation(op_a);
    is.operation(op_b);
    is.matrix(a.pointer, a.lead, m, k, op_a != 0);
    is.strided(strides[0], count);
    is.matrix(b.pointer, b.lead, k, n, op_b != 0);
    is.strided(strides[1], count);
    is.matrix(c.pointer, c.lead, m, n);
    is.strided(strides[2], count);
}

[[maybe_unused]] void triangular(Usage& is, Argument uplo, Argument op, Argument diag) {
    is.triangle(uplo);
    is.operation(op);
    is.diagonal(diag);
}

[[maybe_unused]] void scalars(Usage& is, Argument alpha, Argument beta) {
    is.scalar(alpha);
    is.scalar(beta);
}

#ifdef WARPROOM_WITH_CUBLAS
/// In the functions that end in Ex, the scalars have the type in which the product is computed.
void typed_scalars(Usage& is, Argument alpha, Argument beta, std::int64_t compute, std::int64_t result_type) {
    const bool is_complex = result_type == CUDA_C_32F || result_type == CUDA_C_64F;
    const bool is_half = compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC;
    const bool is_double = result_type == CUDA_R_64F || result_type == CUDA_C_64F;
    is.of_bytes((is_half ? 2 : is_double ? 8 : 4) * (is_complex ? 2 : 1));
    scalars(is, alpha, beta);
    is.variant({compute, result_type});
}
#endif

/// Integer types are supported only at some alignments.
[[maybe_unused]] void aligned(Usage& is, std::initializer_list<std::int64_t> values) {
    for (const std::int64_t value : values) {
        is.variant({value % 4 == 0});
    }
}

[[maybe_unused]] void layout(Usage& is, std::uint64_t bytes, Argument rank, Argument n, Argument in_embed,
                             Argument out_embed) {
    constexpr std::int64_t highest_rank = 3;
    is.clamped(rank, 0, highest_rank + 1);
    is.of_bytes(bytes);
    for (const Argument& each : {n, in_embed, out_embed}) {
        is.input(each, std::min(rank.value, highest_rank));
    }
    is.of_bytes(sizeof(std::size_t));
}

[[maybe_unused]] void transform(Usage& is, Argument in, Argument out) {
    is.memory(in);
    is.memory(out);
    is.variant({in % 16, out % 16, in == out});
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NAMES(...) __VA_ARGS__
#define ROUTINE(name, manner, devices, element_bytes, parameters, ...)                                       \
    Routine{&LIBRARY,                                                                                        \
            #name,                                                                                           \
            Manner::manner,                                                                                  \
            Devices::devices,                                                                                \
            Parts<WARPROOM_TYPE_OF(name)>::signature(                                                        \
                std::make_index_sequence<BOOST_PP_VARIADIC_SIZE parameters>()),                              \
            element_bytes,                                                                                   \
            [](Usage& is) {                                                                                  \
                [[maybe_unused]] const auto [NAMES parameters] =                                             \
                    is.arguments<BOOST_PP_VARIADIC_SIZE parameters>();                                       \
                __VA_ARGS__;                                                                                 \
            }},
#define CALL(name, manner, devices, ...) ROUTINE(name, manner, devices, sizeof(Word), __VA_ARGS__)
#define STEP CALL
#define REAL(for_float, for_double, devices, ...)                                                            \
    ROUTINE(for_float, queues, devices, sizeof(float), __VA_ARGS__)                                          \
    ROUTINE(for_double, queues, devices, sizeof(double), __VA_ARGS__)
#define HANDWRITTEN(name, devices)
// NOLINTEND(bugprone-macro-parentheses)

constexpr std::initializer_list<Routine> routines = {
#ifdef WARPROOM_WITH_CUBLAS
#define LIBRARY cublas
#include "gpu/calls/libraries/cublas.def"
#undef LIBRARY
#endif
#ifdef WARPROOM_WITH_CURAND
#define LIBRARY curand
#include "gpu/calls/libraries/curand.def"
#undef LIBRARY
#endif
#ifdef WARPROOM_WITH_CUFFT
#define LIBRARY cufft
#include "gpu/calls/libraries/cufft.def"
#undef LIBRARY
#endif
};

} // namespace

#ifdef WARPROOM_WITH_CUBLAS
const Library cublas{
    .name = "cuBLAS",
    .file = "libcublas.so." BOOST_PP_STRINGIZE(CUBLAS_VER_MAJOR), .handle_bytes = sizeof(void*), .unsupported_name = "CUBLAS_STATUS_NOT_SUPPORTED",
        .unsupported = CUBLAS_STATUS_NOT_SUPPORTED, .unavailable = CUBLAS_STATUS_NOT_INITIALIZED,
        .bad_handle = CUBLAS_STATUS_NOT_INITIALIZED, .bad_value = CUBLAS_STATUS_INVALID_VALUE,
        .no_memory = CUBLAS_STATUS_ALLOC_FAILED, .failed = CUBLAS_STATUS_EXECUTION_FAILED};
#endif
#ifdef WARPROOM_WITH_CURAND
const Library curand{
    .name = "cuRAND",
    .file = "libcurand.so." BOOST_PP_STRINGIZE(CURAND_VER_MAJOR), .handle_bytes = sizeof(void*), .has_host_handles = true,
        .unsupported_name = "CURAND_STATUS_INTERNAL_ERROR", .unsupported = CURAND_STATUS_INTERNAL_ERROR,
        .unavailable = CURAND_STATUS_INITIALIZATION_FAILED, .bad_handle = CURAND_STATUS_NOT_INITIALIZED,
        .bad_value = CURAND_STATUS_NOT_INITIALIZED, .no_memory = CURAND_STATUS_ALLOCATION_FAILED,
        .failed = CURAND_STATUS_PREEXISTING_FAILURE};
#endif
#ifdef WARPROOM_WITH_CUFFT
const Library cufft{.name = "cuFFT",
                    .file = "libcufft.so." BOOST_PP_STRINGIZE(CUFFT_VER_MAJOR), .handle_bytes = sizeof(cufftHandle),
                        .unsupported_name = "CUFFT_NOT_SUPPORTED", .unsupported = CUFFT_NOT_SUPPORTED,
                        .unavailable = CUFFT_SETUP_FAILED, .bad_handle = CUFFT_INVALID_PLAN,
                        .bad_value = CUFFT_INVALID_VALUE, .no_memory = CUFFT_ALLOC_FAILED,
                        .failed = CUFFT_EXEC_FAILED};
#endif

const Routine* find_routine(std::string_view name) {
    // Never destroyed: static destructors may still make calls.
    static const auto* const by_name = [] {
        auto* index = new std::unordered_map<std::string_view, const Routine*>;
        for (const Routine& routine : routines) {
            index->emplace(routine.name, &routine);
        }
        return index;
    }();
    const auto found = by_name->find(name);
    return found == by_name->end() ? nullptr : found->second;
}

} // namespace warproom::gpu::libraries
