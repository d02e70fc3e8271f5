// The maths library, integer and floating-point intrinsics, and half precision.

#include "check.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <climits>
#include <cmath>

// Each entry: what a kernel works out from x, which lies between 0 and 1, and what the host expects. Where
// the host has no such function, the kernel undoes it.
// clang-format off
#define FUNCTIONS(SAME, OTHER)                                                                               \
    SAME(acos(x)) SAME(acosh(x + 1)) SAME(asin(x)) SAME(asinh(x)) SAME(atan(x)) SAME(atanh(x))               \
    SAME(atan2(x, -x - 1)) SAME(cbrt(x)) SAME(ceil(9 * x)) SAME(copysign(x, -x)) SAME(cos(x)) SAME(cosh(x))  \
    SAME(erf(x)) SAME(erfc(x)) SAME(exp(x)) SAME(exp2(x)) SAME(expm1(x)) SAME(fabs(-x))                      \
    SAME(fdim(1 - x, x)) SAME(floor(-9 * x)) SAME(fma(x, x, x)) SAME(fmax(x, 1 - x)) SAME(fmin(x, 1 - x))    \
    SAME(fmod(x + 5, x + 1)) SAME(hypot(x, x + 1)) SAME(ilogb(x)) SAME(ldexp(x, 5)) SAME(lgamma(x + 4))      \
    SAME(llrint(4 * x)) SAME(llround(4 * x)) SAME(log(x)) SAME(log10(x)) SAME(log1p(x)) SAME(log2(x))        \
    SAME(logb(x)) SAME(nearbyint(4 * x)) SAME(pow(x, x + 2)) SAME(pow(x, 3)) SAME(remainder(x + 5, x + 1))   \
    SAME(rint(4 * x)) SAME(round(4 * x)) SAME(scalbn(x, -3)) SAME(sin(100 * x)) SAME(sinh(x)) SAME(sqrt(x))  \
    SAME(tan(x)) SAME(tanh(x)) SAME(tgamma(x)) SAME(trunc(-9 * x)) OTHER(rsqrt(x), 1 / sqrt(x))              \
    OTHER(rcbrt(x), 1 / cbrt(x)) OTHER(sinpi(x + 7), -sin(pi * x)) OTHER(cospi(x / 4 - 2), cos(pi * x / 4))  \
    OTHER(normcdf(-x), erfc(x / sqrt(2.0L)) / 2) OTHER(erfcx(x), exp(x * x) * erfc(x))                       \
    OTHER(erfcx(x + 20), exp((x + 20) * (x + 20)) * erfc(x + 20)) OTHER(erf(erfinv(-x)), -x)                 \
    OTHER(erfc(erfcinv(2 * x)), 2 * x) OTHER(erfcinv(erfc(x + 5)), x + 5) OTHER(normcdf(normcdfinv(x)), x)   \
    OTHER(EITHER(exp10, x), pow(10, x)) OTHER(EITHER(j0, x), j0l(x)) OTHER(EITHER(j1, x), j1l(x))            \
    OTHER(EITHER(y1, x), y1l(x)) OTHER(EITHER(cyl_bessel_i0, 8 * x), std::cyl_bessel_il(0, 8 * x))           \
    OTHER(EITHER(cyl_bessel_i1, -x), -std::cyl_bessel_il(1, x))                                              \
    OTHER(EITHER(rhypot, x, 2), 1 / sqrt(x * x + 4)) OTHER(EITHER(norm3d, x, 2, 3), sqrt(x * x + 13))        \
    OTHER(EITHER(rnorm4d, x, 1, 2, 3), 1 / sqrt(x * x + 14))
// clang-format on

#define EITHER(name, ...) (sizeof(Real) == 4 ? name##f(__VA_ARGS__) : name(__VA_ARGS__))

constexpr int samples = 7;

template <class Real>
__global__ void evaluate(double* results) {
    const Real x = (threadIdx.x + 1) / Real{samples + 1};
    results += threadIdx.x;
#define STORE(expression) (*results = expression, results += samples);
#define STORE_FIRST(expression, expected) STORE(expression)
    FUNCTIONS(STORE, STORE_FIRST)
}

template <class Real>
void check_functions(double tolerance) {
    using namespace std;
    const DeviceArray<double> on_device(100 * samples);
    evaluate<Real><<<1, samples>>>(on_device.data());
    const vector<double> results = on_device.read();
    const long double pi = acos(-1.0L);
    for (int sample = 0; sample < samples; ++sample) {
        const long double x = (sample + 1.0L) / (samples + 1);
        const double* result = &results[sample];
        const auto compare = [&](const char* name, long double expected) {
            if (!(fabs(*result - expected) <= tolerance * fabs(expected))) {
                ++failures;
                printf("FAILED %s at %Lg: %.17g, not %.17Lg\n", name, x, *result, expected);
            }
            result += samples;
        };
#define COMPARE(expression) compare(#expression, expression);
#define COMPARE_SECOND(expression, expected) compare(#expression, expected);
        FUNCTIONS(COMPARE, COMPARE_SECOND)
    }
}

__device__ bool near(float value, float expected, float tolerance = 1e-5F) {
    return fabsf(value - expected) <= tolerance * fabsf(expected);
}

__global__ void try_special_values(float zero, float one) {
    const float infinity = one / zero;
    EXPECT(isinf(infinity) && isnan(infinity * zero) && !isfinite(infinity) && signbit(-zero) &&
           isnan(nanf("")));
    EXPECT(fmaxf(infinity * zero, one) == 1 && isnan(sqrtf(-one)) && logf(zero) == -infinity);
    EXPECT(erfinvf(one) == infinity && isnan(erfinvf(2 * one)) && erfinvf(zero) == 0 &&
           erfcinv(2.0 * one) == -infinity);
    EXPECT(normcdfinvf(zero) == -infinity && normcdfinv(0.5 * one) == 0 && rsqrtf(zero) == infinity);
    float sine, cosine, whole;
    sincospif(1000.5F * one, &sine, &cosine);
    EXPECT(sine == 1 && cosine == 0 && sinpi(3.0 * one) == 0);
    sincosf(one, &sine, &cosine);
    EXPECT(near(sine, 0.841471F) && near(cosine, 0.5403023F));
    int exponent;
    EXPECT(frexpf(12 * one, &exponent) == 0.75F && exponent == 4 && modff(2.25F * one, &whole) == 0.25F &&
           whole == 2);
    EXPECT(near(__sinf(one), sine) && near(__expf(one), 2.718282F) && near(__log2f(8 * one), 3));
    EXPECT(near(__powf(2 * one, 10), 1024) && near(__fdividef(one, 4), 0.25F));
    EXPECT(__saturatef(2 * one) == 1 && __saturatef(-one) == 0 && __saturatef(infinity * zero) == 0);
}

__global__ void try_rounding(float one) {
    const float tiny = 0x1p-30F * one;
    const float above = nextafterf(one, 2);
    const float below = nextafterf(one, 0);
    EXPECT(__fadd_rn(one, tiny) == 1 && __fadd_ru(one, tiny) == above && __fadd_rd(one, tiny) == 1);
    EXPECT(__fsub_rz(one, tiny) == below && __fsub_rz(tiny, one) == -below && __fsub_rd(tiny, one) == -1);
    EXPECT(__fmul_ru(above, above) == 1 + 0x3p-23F && __fmul_rn(above, above) == 1 + 0x2p-23F);
    EXPECT(__fdiv_ru(one, 3) == nextafterf(__fdiv_rd(one, 3), 1) && __frcp_rz(3 * one) == __fdiv_rd(one, 3));
    EXPECT(__fsqrt_ru(2 * one) > __fsqrt_rd(2 * one) && __fsqrt_ru(4 * one) == 2 &&
           __frsqrt_rn(4 * one) == 0.5F);
    EXPECT(__fmaf_ru(tiny, tiny, one) == above && __fmaf_rn(above, below, -one) == 0x1p-24F - 0x1p-47F);
    EXPECT(__dadd_ru(one, 1e-30) == 1 + 0x1p-52 && __fma_rd(tiny, -tiny, one) == 1 - 0x1p-53);
    EXPECT(__ddiv_ru(one, 3) > __ddiv_rd(one, 3) && one + tiny == 1);

    EXPECT(__float2int_rn(2.5F * one) == 2 && __float2int_rn(3.5F * one) == 4 &&
           __float2int_ru(-2.5F * one) == -2);
    EXPECT(__float2int_rd(-2.5F * one) == -3 && __float2int_rz(-2.9F * one) == -2 &&
           __float2uint_rn(-one) == 0);
    EXPECT(__float2int_rn(1e20F * one) == INT_MAX && __double2ll_rd(-1e30 * one) == LLONG_MIN);
    EXPECT(__float2int_rn(sqrtf(-one)) == 0 && __double2ull_ru(0.1 * one) == 1);
    const int odd = hidden((1 << 24) + 1);
    EXPECT(__int2float_rn(odd) == 0x1p24F && __int2float_ru(odd) == 0x1p24F + 2 &&
           __int2float_rz(-odd) == -0x1p24F);
    EXPECT(__ull2double_rd(hidden(ULLONG_MAX)) == 0x1p64 - 2048 &&
           __ull2float_rn(hidden(ULLONG_MAX)) == 0x1p64F);
    EXPECT(__double2float_ru(1e-12 + one) == above && __double2float_rz(1e300 * one) == 0x1.fffffep127F);

    EXPECT(__float_as_int(one) == 0x3f800000 && __uint_as_float(hidden(0xc0000000)) == -2);
    EXPECT(__double_as_longlong(one) == 0x3ffLL << 52 && __longlong_as_double(hidden(1LL << 62)) == 2);
    EXPECT(__hiloint2double(__double2hiint(0.1 * one), __double2loint(0.1 * one)) == 0.1);
}

__global__ void try_integers(unsigned bits, int minus_three, const int4* four) {
    const unsigned long long wide = static_cast<unsigned long long>(bits) << 20;
    EXPECT(bits == 0x00f01230 && __popc(bits) == 8 && __popcll(wide) == 8);
    EXPECT(__clz(bits) == 8 && __clz(hidden(0)) == 32 && __clzll(wide) == 20);
    EXPECT(__ffs(bits) == 5 && __ffs(hidden(0)) == 0 && __ffsll(wide) == 25);
    EXPECT(__fns(bits, 0, 3) == 9 && __fns(bits, 31, -1) == 23 && __fns(bits, 0, 9) == UINT_MAX);
    EXPECT(__brev(bits) == 0x0c480f00 && __brevll(wide) == 0x0c480f00ULL << 12);
    EXPECT(__byte_perm(bits, 0xaabbccdd, 0x7250) == 0xaaf0cc30);
    EXPECT(__funnelshift_l(0xc0000000, bits, 34) == 0x03c048c3 && __funnelshift_rc(bits, 5, 40) == 5);
    EXPECT(__mul24(minus_three, 0x7f000005) == -15 && __umul24(bits, 0xff000002) == 2 * bits);
    EXPECT(__mulhi(minus_three, 1 << 30) == -1 && __umulhi(bits, 1 << 16) == 0xf0);
    EXPECT(__umul64hi(wide, 1ULL << 44) == bits && __mul64hi(minus_three, LLONG_MAX) == -2);
    EXPECT(__hadd(hidden(INT_MAX), INT_MAX) == INT_MAX && __rhadd(minus_three, 0) == -1 &&
           __uhadd(bits, 1) == bits / 2);
    EXPECT(__sad(minus_three, 4, 10) == 17 && __usad(1, bits, 1) == bits);
    EXPECT(abs(minus_three) == 3 && min(minus_three, 2) == -3 && max(bits, 5U) == bits &&
           llabs(minus_three) == 3);
    EXPECT(__dp4a(minus_three, 0x01010102, 100) == 91 && __dp2a_lo(bits, 0x0201U, 0U) == 0x1230 + 2 * 0xf0);
    EXPECT(__vadd4(bits, 0x01200101) == 0x01101331 && __vaddus4(bits, 0x01200101) == 0x01ff1331);
    EXPECT(__vmaxs4(bits, 0x20202020) == 0x20202030 && __vcmpgtu2(bits, 0x01000100) == 0x0000ffff);
    EXPECT(__vsadu4(bits, 0) == 0xf0 + 0x12 + 0x30 && __vavgu4(bits, 0x01010101) == 0x01790a19);
    EXPECT(__ldg(four).z == 3 && __ldg(&four->y) == 2 && __ldcg(four).w == 4);
}

/// Every half must widen to the host's float, and floats around it must round as on the host.
__global__ void convert_halves(float* widened, unsigned short* rounded) {
    const unsigned bits = blockIdx.x * blockDim.x + threadIdx.x;
    const float value = __half2float(__ushort_as_half(bits));
    widened[bits] = value;
    const float nearby = __uint_as_float(__float_as_uint(value) + bits % 3 * 0x800);
    rounded[4 * bits] = __half_as_ushort(__float2half_rn(nearby));
    rounded[4 * bits + 1] = __half_as_ushort(__float2half_rz(nearby));
    rounded[4 * bits + 2] = __half_as_ushort(__float2half_rd(nearby));
    rounded[4 * bits + 3] = __half_as_ushort(__float2half_ru(nearby));
}

void check_half_conversions() {
    const DeviceArray<float> floats(65536);
    const DeviceArray<unsigned short> halves(4 * 65536);
    convert_halves<<<256, 256>>>(floats.data(), halves.data());
    const auto widened = floats.read();
    const auto rounded = halves.read();
    int wrong = 0;
    for (unsigned bits = 0; bits < 65536; ++bits) {
        const float value = __half2float(__ushort_as_half(bits));
        if (!std::isfinite(value)) {
            wrong += std::isnan(value) ? !std::isnan(widened[bits]) : widened[bits] != value;
            continue;
        }
        unsigned nearby_bits;
        float nearby;
        memcpy(&nearby_bits, &value, 4);
        nearby_bits += bits % 3 * 0x800;
        memcpy(&nearby, &nearby_bits, 4);
        const __half expected[] = {__float2half_rn(nearby), __float2half_rz(nearby), __float2half_rd(nearby),
                                   __float2half_ru(nearby)};
        wrong += widened[bits] != value || memcmp(expected, &rounded[4 * bits], sizeof expected) != 0;
    }
    CHECK(wrong == 0);
}

__global__ void try_halves(float one, __half2* sums) {
    const __half three = 3 * one;
    const __half2 pair = __floats2half2_rn(one, -2.5F);
    EXPECT(float(three + three * three) == 12 && float(three / __half(2)) == 1.5F && float(-three) == -3);
    EXPECT(float(__half(2048 * one) + three) == 2052 && __hisinf(three * __half(30000)) == 1);
    EXPECT(three > __half(one) && !(three <= __half(one)) && __hisnan(hsqrt(-three)) &&
           __hmax(three, -three) == three);
    EXPECT(float(__hfma(three, three, three)) == 12 && float(__hadd_sat(three, three)) == 1);
    EXPECT(__half2int_rd(__high2half(pair)) == -3 && float(hrint(__high2half(pair))) == -2 &&
           __int2half_rn(hidden(3)) == three);
    EXPECT(near(hexp(three), 20.08F, 2e-3F) && near(hlog(three), 1.0986F, 2e-3F) &&
           near(hsin(three), 0.1411F, 2e-3F));
    const float2 result = __half22float2(__hfma2(pair, pair, __lowhigh2highlow(pair)));
    EXPECT(result.x == -1.5F && result.y == 7.25F && __hgt2_mask(pair, __float2half2_rn(0)) == 0xffff);
    EXPECT(__hbeq2(__habs2(pair), __floats2half2_rn(1, 2.5F)) &&
           near(__low2float(h2exp(pair)), 2.718F, 2e-3F));
    EXPECT(float(__shfl_xor_sync(0xffffffff, __half(float(threadIdx.x)), 1)) == (threadIdx.x ^ 1));
    atomicAdd(&sums[0], pair);
    atomicAdd(&sums[1].y, three);

    const __nv_bfloat16 coarse = 257 * one;
    EXPECT(float(coarse) == 256 && float(coarse * coarse + coarse) == 65536 && coarse > __nv_bfloat16(one));
}

int main() {
    check_functions<float>(4e-6);
    check_functions<double>(1e-14);
    try_special_values<<<1, 1>>>(0, 1);
    CHECK(min(3, -2) == -2 && max(1U, 2) == 2 && min(0.5F, 0.25) == 0.25 && rsqrtf(4) == 0.5F);
    finish("maths library");

    try_rounding<<<1, 1>>>(1);
    finish("rounding and conversions");

    const DeviceArray<int4> four(std::vector<int4>{{1, 2, 3, 4}});
    try_integers<<<1, 1>>>(0x00f01230, -3, four.data());
    finish("integer intrinsics");

    check_half_conversions();
    const DeviceArray<__half2> sums(std::vector<__half2>(2, __float2half2_rn(0)));
    try_halves<<<4, 32>>>(1, sums.data());
    const auto added = sums.read();
    CHECK(float(added[0].x) == 128 && float(added[0].y) == -320 && float(added[1].x) == 0 &&
          float(added[1].y) == 384);
    finish("half precision");
    return failures != 0;
}
