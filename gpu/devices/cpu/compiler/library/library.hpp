#pragma once

// The kernel library is what device code calls in place of a GPU's instructions. The compiler finds each
// function by its name, and refuses a program that needs one which is not here:
//
//   __nv_sinf                 what clang's CUDA headers call
//   nvvm_vote_all_sync        the intrinsic llvm.nvvm.vote.all.sync
//   ptx_add_f16               the inline PTX instruction add.f16
//   kernel_start_thread       called by code that the compiler adds

#include "gpu/devices/cpu/compiler/ptx_modifiers.hpp"
#include "gpu/devices/cpu/kernel_abi.hpp"

#include <bit>
#include <limits>

namespace warproom::gpu::cpu {

using U8 = std::uint8_t;
using S8 = std::int8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;

/// IEEE 754's binary16, as bits. It is widened for all arithmetic.
enum class Half : U16 {};

inline double widen(Half half) {
    const auto bits = static_cast<U32>(half);
    const U32 magnitude = (bits & 0x7fff) << 13;
    // Moving the bits up gives a float that is too small by the difference of the two biases.
    const float value = (bits & 0x7c00) == 0x7c00 ? std::bit_cast<float>(magnitude | 0x7f80'0000)
                                                  : std::bit_cast<float>(magnitude) * 0x1p112F;
    return (bits & 0x8000) != 0 ? -value : value;
}

template <class Number>
Number widen(Number number) {
    return number;
}

inline Half to_half(double value, Modifiers rounding = 0) {
    constexpr int infinity = 0x7c00;
    if (__builtin_isnan(value)) {
        return Half{0x7fff};
    }
    const bool is_negative = __builtin_signbit(value) != 0;
    const bool away = (rounding & (is_negative ? modifier::downward : modifier::upward)) != 0;
    const bool nearest = (rounding & (modifier::toward_zero | modifier::downward | modifier::upward)) == 0;
    const double magnitude = __builtin_fabs(value);
    int bits = nearest || away || __builtin_isinf(value) ? infinity : infinity - 1;
    if (magnitude < 0x1p16) {
        const int exponent =
            magnitude < 0x1p-14 ? -14 : static_cast<int>(std::bit_cast<U64>(magnitude) >> 52) - 1023;
        const double steps = magnitude * std::bit_cast<double>(static_cast<U64>(1023 + 10 - exponent) << 52);
        const int whole = static_cast<int>(steps);
        const double rest = steps - whole;
        const bool up = nearest ? rest > 0.5 || (rest == 0.5 && whole % 2 != 0) : away && rest > 0;
        bits = ((exponent + 14) << 10) + whole + (up ? 1 : 0);
    }
    return static_cast<Half>(bits | (is_negative ? 0x8000 : 0));
}

template <class Number>
bool holds(Modifiers comparison, Number left, Number right) {
    const Modifiers outcome = left < right    ? modifier::less
                              : left > right  ? modifier::greater
                              : left == right ? modifier::equal
                                              : modifier::unordered;
    return (comparison & outcome) != 0;
}

inline KernelContext& context() {
    return *reinterpret_cast<KernelContext*>(reinterpret_cast<U64>(__builtin_frame_address(0)) &
                                             -core_region_size);
}

/// How a function returns a value together with a predicate.
inline U64 with_predicate(U32 value, bool predicate) {
    return U64{predicate} << 32 | value;
}

/// Called before a read that may be part of a wait for another thread.
extern "C" void kernel_poll();

} // namespace warproom::gpu::cpu
