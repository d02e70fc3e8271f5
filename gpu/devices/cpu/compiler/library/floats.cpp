// Floating-point arithmetic and conversion in every rounding mode, and half precision.

#include "gpu/devices/cpu/compiler/library/library.hpp"

#include <cfenv>
#include <cmath>
#include <type_traits>

namespace warproom::gpu::cpu {
namespace {

using modifier::downward;
using modifier::toward_zero;
using modifier::upward;

constexpr Modifiers directed = toward_zero | downward | upward;

template <class Real>
Real saturated(Real value, Modifiers modifiers) {
    if ((modifiers & modifier::saturate) == 0) {
        return value;
    }
    return value > 0 ? std::fmin(value, Real{1}) : 0;
}

/// The operation's result, rounded as the modifiers say.
template <class Real, class Operation>
Real compute(Modifiers modifiers, Real a, Real b, Real c, Operation operation) {
    if constexpr (std::is_same_v<Real, Half>) {
        return to_half(saturated(operation(widen(a), widen(b), widen(c)), modifiers), modifiers);
    } else if ((modifiers & directed) == 0) {
        return saturated(operation(a, b, c), modifiers);
    } else {
        // Volatile keeps the operation between the two changes of mode.
        const volatile Real operands[] = {a, b, c};
        std::fesetround((modifiers & upward) != 0     ? FE_UPWARD
                        : (modifiers & downward) != 0 ? FE_DOWNWARD
                                                      : FE_TOWARDZERO);
        const volatile Real result = operation(Real{operands[0]}, Real{operands[1]}, Real{operands[2]});
        std::fesetround(FE_TONEAREST);
        return saturated(Real{result}, modifiers);
    }
}

template <class Real>
Real to_whole(Real value, Modifiers rounding) {
    switch (rounding & directed) {
    case toward_zero:
        return std::trunc(value);
    case downward:
        return std::floor(value);
    case upward:
        return std::ceil(value);
    default:
        return std::rint(value);
    }
}

template <class Integer, class Number>
Integer clamped(Number value) {
    using Limits = std::numeric_limits<Integer>;
    if (value >= static_cast<Number>(Limits::max())) {
        return Limits::max();
    }
    return value > static_cast<Number>(Limits::min()) ? static_cast<Integer>(value) : Limits::min();
}

template <class Real, class Number>
Real to_real(Number value, Modifiers rounding) {
    const auto nearest = static_cast<Real>(value);
    // A long double holds every float, double and 64-bit integer exactly.
    const long double exact = value;
    const bool down = (rounding & downward) != 0 || ((rounding & toward_zero) != 0 && exact > 0);
    const bool up = (rounding & upward) != 0 || ((rounding & toward_zero) != 0 && exact < 0);
    if (down && nearest > exact) {
        return std::nextafter(nearest, -std::numeric_limits<Real>::infinity());
    }
    return up && nearest < exact ? std::nextafter(nearest, std::numeric_limits<Real>::infinity()) : nearest;
}

/// PTX's cvt.
template <class To, class From>
To convert(From given, Modifiers modifiers) {
    auto value = widen(given);
    constexpr bool from_real = std::is_floating_point_v<decltype(value)>;
    if constexpr (from_real) {
        value = (modifiers & modifier::to_integer) != 0 ? to_whole(value, modifiers) : value;
    }
    if constexpr (std::is_same_v<To, Half>) {
        return to_half(saturated(static_cast<double>(value), modifiers), modifiers);
    } else if constexpr (std::is_floating_point_v<To>) {
        return saturated(to_real<To>(value, modifiers), modifiers);
    } else if constexpr (from_real) {
        if (std::isnan(value)) {
            // A GPU gives 0, unless either type has 64 bits.
            return sizeof(To) == 8 || sizeof(From) == 8 ? static_cast<To>(U64{1} << (8 * sizeof(To) - 1)) : 0;
        }
        return clamped<To>(value);
    } else {
        return (modifiers & modifier::saturate) != 0 ? clamped<To>(static_cast<__int128>(value))
                                                     : static_cast<To>(value);
    }
}

} // namespace

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
extern "C" {

#define COMPUTED(a, b, c, result)                                                                            \
    compute(modifiers, a, b, c, [](auto x, [[maybe_unused]] auto y, [[maybe_unused]] auto z) { return result; })
#define REAL_INSTRUCTIONS(type, Real)                                                                        \
    Real ptx_add_##type##_modified(Real a, Real b, Modifiers modifiers) { return COMPUTED(a, b, b, x + y); } \
    Real ptx_sub_##type##_modified(Real a, Real b, Modifiers modifiers) { return COMPUTED(a, b, b, x - y); } \
    Real ptx_mul_##type##_modified(Real a, Real b, Modifiers modifiers) { return COMPUTED(a, b, b, x * y); } \
    Real ptx_div_##type##_modified(Real a, Real b, Modifiers modifiers) { return COMPUTED(a, b, b, x / y); } \
    Real ptx_min_##type##_modified(Real a, Real b, Modifiers modifiers) { return COMPUTED(a, b, b, std::fmin(x, y)); } \
    Real ptx_max_##type##_modified(Real a, Real b, Modifiers modifiers) { return COMPUTED(a, b, b, std::fmax(x, y)); } \
    Real ptx_neg_##type##_modified(Real a, Modifiers modifiers) { return COMPUTED(a, a, a, -x); }            \
    Real ptx_abs_##type##_modified(Real a, Modifiers modifiers) { return COMPUTED(a, a, a, std::fabs(x)); }  \
    Real ptx_rcp_##type##_modified(Real a, Modifiers modifiers) { return COMPUTED(a, a, a, 1 / x); }         \
    Real ptx_sqrt_##type##_modified(Real a, Modifiers modifiers) { return COMPUTED(a, a, a, std::sqrt(x)); } \
    Real ptx_tanh_##type##_modified(Real a, Modifiers modifiers) { return COMPUTED(a, a, a, std::tanh(x)); } \
    Real ptx_fma_##type##_modified(Real a, Real b, Real c, Modifiers modifiers) {                            \
        return COMPUTED(a, b, c, std::fma(x, y, z));                                                         \
    }                                                                                                        \
    Real ptx_selp_##type(Real a, Real b, bool first) { return first ? a : b; }                               \
    bool ptx_setp_##type##_modified(Real a, Real b, Modifiers test) { return holds(test, widen(a), widen(b)); } \
    Real ptx_set_##type##_##type##_modified(Real a, Real b, Modifiers test) {                                \
        return convert<Real>(holds(test, widen(a), widen(b)) ? 1 : 0, 0);                                    \
    }

REAL_INSTRUCTIONS(f16, Half)
REAL_INSTRUCTIONS(f32, float)
REAL_INSTRUCTIONS(f64, double)

U16 ptx_set_u16_f16_modified(Half a, Half b, Modifiers test) { return holds(test, widen(a), widen(b)) ? 0xffff : 0; }
float ptx_ex2_f32(float a) { return std::exp2(a); }
float ptx_lg2_f32(float a) { return std::log2(a); }
float ptx_sin_f32(float a) { return std::sin(a); }
float ptx_cos_f32(float a) { return std::cos(a); }
float ptx_rsqrt_f32(float a) { return 1 / std::sqrt(a); }

#define CONVERSION(to, To, from, From)                                                                       \
    To ptx_cvt_##to##_##from##_modified(From a, Modifiers modifiers) { return convert<To>(a, modifiers); }
#define CONVERSIONS_TO(to, To)                                                                               \
    CONVERSION(to, To, u8, U8) CONVERSION(to, To, u16, U16) CONVERSION(to, To, u32, U32) CONVERSION(to, To, u64, U64) \
    CONVERSION(to, To, s8, S8) CONVERSION(to, To, s16, S16) CONVERSION(to, To, s32, S32) CONVERSION(to, To, s64, S64) \
    CONVERSION(to, To, f16, Half) CONVERSION(to, To, f32, float) CONVERSION(to, To, f64, double)

CONVERSIONS_TO(u8, U8) CONVERSIONS_TO(u16, U16) CONVERSIONS_TO(u32, U32) CONVERSIONS_TO(u64, U64)
CONVERSIONS_TO(s8, S8) CONVERSIONS_TO(s16, S16) CONVERSIONS_TO(s32, S32) CONVERSIONS_TO(s64, S64)
CONVERSIONS_TO(f16, Half) CONVERSIONS_TO(f32, float) CONVERSIONS_TO(f64, double)

#define ROUNDED_ARITHMETIC(letter, type, Real, suffix, mode)                                                 \
    Real __nv_##letter##add_##suffix(Real a, Real b) { return ptx_add_##type##_modified(a, b, mode); }       \
    Real __nv_##letter##sub_##suffix(Real a, Real b) { return ptx_sub_##type##_modified(a, b, mode); }       \
    Real __nv_##letter##mul_##suffix(Real a, Real b) { return ptx_mul_##type##_modified(a, b, mode); }       \
    Real __nv_##letter##div_##suffix(Real a, Real b) { return ptx_div_##type##_modified(a, b, mode); }       \
    Real __nv_##letter##rcp_##suffix(Real a) { return ptx_rcp_##type##_modified(a, mode); }                  \
    Real __nv_##letter##sqrt_##suffix(Real a) { return ptx_sqrt_##type##_modified(a, mode); }
#define BOTH_WAYS(real, integer, Integer, suffix, mode)                                                      \
    Integer __nv_##real##2##integer##_##suffix(real a) { return convert<Integer>(a, modifier::to_integer | mode); } \
    real __nv_##integer##2##real##_##suffix(Integer a) { return convert<real>(a, mode); }
#define ROUNDED_CONVERSIONS(real, suffix, mode)                                                              \
    BOTH_WAYS(real, int, S32, suffix, mode) BOTH_WAYS(real, uint, U32, suffix, mode)                         \
    BOTH_WAYS(real, ll, S64, suffix, mode) BOTH_WAYS(real, ull, U64, suffix, mode)
#define ROUNDED(suffix, mode)                                                                                \
    ROUNDED_ARITHMETIC(f, f32, float, suffix, mode) ROUNDED_ARITHMETIC(d, f64, double, suffix, mode)         \
    ROUNDED_CONVERSIONS(float, suffix, mode) ROUNDED_CONVERSIONS(double, suffix, mode)                       \
    float __nv_double2float_##suffix(double a) { return convert<float>(a, mode); }                           \
    float __nv_fmaf_##suffix(float a, float b, float c) { return ptx_fma_f32_modified(a, b, c, mode); }      \
    float __nv_fmaf_ieee_##suffix(float a, float b, float c) { return ptx_fma_f32_modified(a, b, c, mode); } \
    double __nv_fma_##suffix(double a, double b, double c) { return ptx_fma_f64_modified(a, b, c, mode); }

ROUNDED(rn, 0)
ROUNDED(rz, toward_zero)
ROUNDED(rd, downward)
ROUNDED(ru, upward)

S64 __nv_llrint(double a) { return __nv_double2ll_rn(a); }
S64 __nv_llrintf(float a) { return __nv_float2ll_rn(a); }
S64 __nv_llround(double a) { return convert<S64>(std::round(a), 0); }
S64 __nv_llroundf(float a) { return convert<S64>(std::round(a), 0); }
float __nv_saturatef(float a) { return saturated(a, modifier::saturate); }
Half __nv_float2half_rn(float a) { return to_half(a); }
float __nv_half2float(Half a) { return convert<float>(a, 0); }

S32 __nv_float_as_int(float a) { return std::bit_cast<S32>(a); }
U32 __nv_float_as_uint(float a) { return std::bit_cast<U32>(a); }
float __nv_int_as_float(S32 a) { return std::bit_cast<float>(a); }
float __nv_uint_as_float(U32 a) { return std::bit_cast<float>(a); }
U64 __nv_double_as_longlong(double a) { return std::bit_cast<U64>(a); }
double __nv_longlong_as_double(U64 a) { return std::bit_cast<double>(a); }
U32 __nv_double2hiint(double a) { return std::bit_cast<U64>(a) >> 32; }
U32 __nv_double2loint(double a) { return std::bit_cast<U64>(a); }
double __nv_hiloint2double(U32 high, U32 low) { return std::bit_cast<double>(U64{high} << 32 | low); }

} // extern "C"
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

} // namespace warproom::gpu::cpu
