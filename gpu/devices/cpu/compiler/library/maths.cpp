// CUDA's maths library: the C library's functions where it has them, and the rest worked out in a wider type.

#include "gpu/devices/cpu/compiler/library/library.hpp"

#include <cmath>
#include <initializer_list>
#include <numbers>

namespace warproom::gpu::cpu {
namespace {

template <class Real>
constexpr Real pi = std::numbers::pi_v<Real>;
template <class Real>
constexpr Real root_two = std::numbers::sqrt2_v<Real>;
template <class Real>
constexpr Real over_root_pi = std::numbers::inv_sqrtpi_v<Real>;
template <class Real>
constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
template <class Real>
constexpr Real infinity = std::numeric_limits<Real>::infinity();

// The argument is reduced before it is multiplied by pi, so whole and half turns come out exact.
template <class Real>
Real sin_pi(Real turns) {
    const Real reduced = std::remainder(turns, Real{2});
    const Real size = std::fabs(reduced);
    return size == 1 ? std::copysign(Real{0}, turns)
                     : std::copysign(std::sin(pi<Real> * std::fmin(size, 1 - size)), reduced);
}

template <class Real>
Real cos_pi(Real turns) {
    return std::sin(pi<Real> * (Real{0.5} - std::fabs(std::remainder(turns, Real{2}))));
}

template <class Real, class Step>
Real newton(Real guess, Step step) {
    for (int round = 0; round < 20; ++round) {
        const Real change = step(guess);
        guess -= change;
        if (std::fabs(change) <= 16 * epsilon<Real> * std::fabs(guess)) {
            break;
        }
    }
    return guess;
}

template <class Real>
Real erf_slope(Real x) {
    return 2 * over_root_pi<Real> * std::exp(-x * x);
}

template <class Real>
Real inverse_erf_near_zero(Real y) {
    return newton(y / erf_slope(Real{0}), [=](Real x) { return (std::erf(x) - y) / erf_slope(x); });
}

/// For y below a half. The logarithm of erfc is nearly a parabola, so Newton's method likes it far better.
template <class Real>
Real inverse_erfc_tail(Real y) {
    if (y == 0) {
        return infinity<Real>;
    }
    return newton(std::sqrt(-std::log(y)),
                  [=](Real x) { return -std::log(std::erfc(x) / y) * std::erfc(x) / erf_slope(x); });
}

template <class Real>
Real inverse_erf(Real y) {
    return std::fabs(y) <= 0.5 ? inverse_erf_near_zero(y)
                               : std::copysign(inverse_erfc_tail(1 - std::fabs(y)), y);
}

template <class Real>
Real inverse_erfc(Real y) {
    return y < 0.5 ? inverse_erfc_tail(y) : inverse_erf(1 - y);
}

template <class Real>
Real scaled_erfc(Real x) {
    if (!(x > 8)) {
        return std::exp(x * x) * std::erfc(x);
    }
    // Laplace's continued fraction, for where the two factors would overflow and vanish.
    Real denominator = x;
    for (int level = 24; level > 0; --level) {
        denominator = x + level / (2 * denominator);
    }
    return over_root_pi<Real> / denominator;
}

/// The power series, all of whose terms have the same sign.
template <class Real>
Real modified_bessel(int order, Real x) {
    Real term = order == 0 ? 1 : x / 2;
    Real sum = term;
    for (Real k = 1; std::fabs(term) > epsilon<Real> * std::fabs(sum); ++k) {
        term *= x * x / (4 * k * (k + order));
        sum += term;
    }
    return std::isnan(x) ? x : sum;
}

template <class Wide, class Real>
Wide length(int count, const Real* parts) {
    Wide sum = 0;
    for (int each = 0; each < count; ++each) {
        if (std::isinf(parts[each])) {
            return infinity<Wide>;
        }
        sum += Wide{parts[each]} * parts[each];
    }
    return std::sqrt(sum);
}

template <class Wide>
Wide length(std::initializer_list<Wide> parts) {
    return length<Wide>(static_cast<int>(parts.size()), parts.begin());
}

} // namespace

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-narrowing-conversions): types, and results rounded once.
extern "C" {

#define UNARY(name)                                                                                          \
    float __nv_##name##f(float a) { return ::name##f(a); }                                                   \
    double __nv_##name(double a) { return ::name(a); }
#define BINARY(name)                                                                                         \
    float __nv_##name##f(float a, float b) { return ::name##f(a, b); }                                       \
    double __nv_##name(double a, double b) { return ::name(a, b); }

UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil) UNARY(cos)
UNARY(cosh) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(expm1) UNARY(fabs) UNARY(floor)
UNARY(j0) UNARY(j1) UNARY(lgamma) UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(nearbyint)
UNARY(rint) UNARY(round) UNARY(sin) UNARY(sinh) UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(tgamma) UNARY(trunc)
UNARY(y0) UNARY(y1)
BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot)
BINARY(nextafter) BINARY(pow) BINARY(remainder)

#define FOR_PRECISION(f, Real, Wide)                                                                         \
    Real __nv_fma##f(Real a, Real b, Real c) { return std::fma(a, b, c); }                                   \
    Real __nv_frexp##f(Real a, int* exponent) { return std::frexp(a, exponent); }                            \
    Real __nv_ldexp##f(Real a, int exponent) { return std::ldexp(a, exponent); }                             \
    Real __nv_scalbn##f(Real a, int exponent) { return std::scalbn(a, exponent); }                           \
    int __nv_ilogb##f(Real a) { return std::ilogb(a); }                                                      \
    Real __nv_modf##f(Real a, Real* whole) { return std::modf(a, whole); }                                   \
    Real __nv_remquo##f(Real a, Real b, int* quotient) { return std::remquo(a, b, quotient); }               \
    Real __nv_nan##f(const char* /*tag*/) { return std::numeric_limits<Real>::quiet_NaN(); }                 \
    Real __nv_jn##f(int order, Real a) { return ::jn##f(order, a); }                                         \
    Real __nv_yn##f(int order, Real a) { return ::yn##f(order, a); }                                         \
    Real __nv_powi##f(Real a, int exponent) { return std::pow(double{a}, exponent); }                        \
    Real __nv_rsqrt##f(Real a) { return 1 / std::sqrt(a); }                                                  \
    Real __nv_rcbrt##f(Real a) { return 1 / std::cbrt(static_cast<Wide>(a)); }                                            \
    Real __nv_sinpi##f(Real a) { return sin_pi<Wide>(a); }                                                   \
    Real __nv_cospi##f(Real a) { return cos_pi<Wide>(a); }                                                   \
    void __nv_sincos##f(Real a, Real* sine, Real* cosine) { *sine = std::sin(a); *cosine = std::cos(a); }    \
    void __nv_sincospi##f(Real a, Real* sine, Real* cosine) { *sine = sin_pi<Wide>(a); *cosine = cos_pi<Wide>(a); } \
    Real __nv_erfinv##f(Real a) { return inverse_erf<Wide>(a); }                                             \
    Real __nv_erfcinv##f(Real a) { return inverse_erfc<Wide>(a); }                                           \
    Real __nv_erfcx##f(Real a) { return scaled_erfc<Wide>(a); }                                              \
    Real __nv_normcdf##f(Real a) { return std::erfc(-a / root_two<Wide>) / 2; }                              \
    Real __nv_normcdfinv##f(Real a) { return 0 - root_two<Wide> * inverse_erfc(2 * static_cast<Wide>(a)); }               \
    Real __nv_cyl_bessel_i0##f(Real a) { return modified_bessel<Wide>(0, a); }                               \
    Real __nv_cyl_bessel_i1##f(Real a) { return modified_bessel<Wide>(1, a); }                               \
    Real __nv_rhypot##f(Real a, Real b) { return 1 / length<Wide>({a, b}); }                                 \
    Real __nv_norm3d##f(Real a, Real b, Real c) { return length<Wide>({a, b, c}); }                          \
    Real __nv_rnorm3d##f(Real a, Real b, Real c) { return 1 / length<Wide>({a, b, c}); }                     \
    Real __nv_norm4d##f(Real a, Real b, Real c, Real d) { return length<Wide>({a, b, c, d}); }               \
    Real __nv_rnorm4d##f(Real a, Real b, Real c, Real d) { return 1 / length<Wide>({a, b, c, d}); }          \
    Real __nv_norm##f(int count, const Real* parts) { return length<Wide>(count, parts); }                   \
    Real __nv_rnorm##f(int count, const Real* parts) { return 1 / length<Wide>(count, parts); }

FOR_PRECISION(f, float, double)
FOR_PRECISION(, double, long double)

int __nv_finitef(float a) { return std::isfinite(a); }
int __nv_isfinited(double a) { return std::isfinite(a); }
int __nv_isinff(float a) { return std::isinf(a); }
int __nv_isinfd(double a) { return std::isinf(a); }
int __nv_isnanf(float a) { return std::isnan(a); }
int __nv_isnand(double a) { return std::isnan(a); }
int __nv_signbitf(float a) { return std::signbit(a); }
int __nv_signbitd(double a) { return std::signbit(a); }
float __nv_frsqrt_rn(float a) { return 1 / std::sqrt(double{a}); }

// A GPU's fast approximations, such as __sinf, are the exact functions here.
#define FAST(name) float __nv_fast_##name(float a) { return __nv_##name(a); }
FAST(cosf) FAST(exp10f) FAST(expf) FAST(log10f) FAST(log2f) FAST(logf) FAST(sinf) FAST(tanf)
float __nv_fast_fdividef(float a, float b) { return a / b; }
float __nv_fast_powf(float a, float b) { return std::exp2(b * std::log2(double{a})); }
void __nv_fast_sincosf(float a, float* sine, float* cosine) { __nv_sincosf(a, sine, cosine); }

} // extern "C"
// NOLINTEND(bugprone-macro-parentheses, bugprone-narrowing-conversions)
// clang-format on

} // namespace warproom::gpu::cpu
