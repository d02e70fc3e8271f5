// Integer intrinsics and instructions.

#include "gpu/devices/cpu/compiler/library/library.hpp"

#include <type_traits>

namespace warproom::gpu::cpu {
namespace {

template <class Value>
Value least(Value left, Value right) {
    return right < left ? right : left;
}

template <class Value>
Value greatest(Value left, Value right) {
    return left < right ? right : left;
}

template <class Value>
auto distance(Value left, Value right) {
    using Unsigned = std::make_unsigned_t<Value>;
    return static_cast<Unsigned>(greatest(left, right)) - static_cast<Unsigned>(least(left, right));
}

U64 joined(U32 low, U32 high) {
    return U64{high} << 32 | low;
}

/// One of the bytes or half words within a word.
template <class Part>
S64 part_of(U32 word, unsigned position) {
    return static_cast<Part>(word >> (position * 8 * sizeof(Part)));
}

/// A SIMD video instruction: the operation on each pair of parts.
template <class Part, class Operation>
U32 on_parts(U32 left, U32 right, Modifiers modifiers, Operation operation) {
    using Limits = std::numeric_limits<Part>;
    U32 word = 0;
    for (unsigned position = 0; position < 4 / sizeof(Part); ++position) {
        S64 result = operation(part_of<Part>(left, position), part_of<Part>(right, position));
        if ((modifiers & modifier::saturate) != 0) {
            result = greatest<S64>(Limits::min(), least<S64>(result, Limits::max()));
        }
        word |= U32{static_cast<std::make_unsigned_t<Part>>(result)} << (position * 8 * sizeof(Part));
    }
    return word;
}

template <class Left, class Right, class Operation>
U32 sum_over_parts(U32 left, U32 right, U32 sum, Operation operation) {
    for (unsigned position = 0; position < 4 / sizeof(Left); ++position) {
        sum += static_cast<U32>(operation(part_of<Left>(left, position), part_of<Right>(right, position)));
    }
    return sum;
}

S64 product(S64 left, S64 right) {
    return left * right;
}

} // namespace

// The library is a table, and reads best with a line for each entry.
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
extern "C" {

U32 __nv_abs(S32 a) { return distance(a, 0); }
U64 __nv_llabs(S64 a) { return distance<S64>(a, 0); }
S32 __nv_min(S32 a, S32 b) { return least(a, b); }
S32 __nv_max(S32 a, S32 b) { return greatest(a, b); }
U32 __nv_umin(U32 a, U32 b) { return least(a, b); }
U32 __nv_umax(U32 a, U32 b) { return greatest(a, b); }
S64 __nv_llmin(S64 a, S64 b) { return least(a, b); }
S64 __nv_llmax(S64 a, S64 b) { return greatest(a, b); }
U64 __nv_ullmin(U64 a, U64 b) { return least(a, b); }
U64 __nv_ullmax(U64 a, U64 b) { return greatest(a, b); }

S32 __nv_popc(U32 a) { return std::popcount(a); }
S32 __nv_popcll(U64 a) { return std::popcount(a); }
S32 __nv_clz(U32 a) { return std::countl_zero(a); }
S32 __nv_clzll(U64 a) { return std::countl_zero(a); }
S32 __nv_ffs(S32 a) { return __builtin_ffs(a); }
S32 __nv_ffsll(S64 a) { return __builtin_ffsll(a); }
U32 __nv_brev(U32 a) { return __builtin_bitreverse32(a); }
U64 __nv_brevll(U64 a) { return __builtin_bitreverse64(a); }
U16 __nv_bswap16_impl(U16 a) { return __builtin_bswap16(a); }
U32 __nv_bswap32_impl(U32 a) { return __builtin_bswap32(a); }
U64 __nv_bswap64_impl(U64 a) { return __builtin_bswap64(a); }

S32 __nv_mul24(S32 a, S32 b) { return static_cast<S32>(product(a << 8 >> 8, b << 8 >> 8)); }
U32 __nv_umul24(U32 a, U32 b) { return (a & 0xff'ffff) * (b & 0xff'ffff); }
S32 __nv_mulhi(S32 a, S32 b) { return static_cast<S32>(product(a, b) >> 32); }
U32 __nv_umulhi(U32 a, U32 b) { return U64{a} * b >> 32; }
S64 __nv_mul64hi(S64 a, S64 b) { return static_cast<S64>(static_cast<__int128>(a) * b >> 64); }
U64 __nv_umul64hi(U64 a, U64 b) { return static_cast<unsigned __int128>(a) * b >> 64; }
S32 __nv_hadd(S32 a, S32 b) { return static_cast<S32>((S64{a} + b) >> 1); }
S32 __nv_rhadd(S32 a, S32 b) { return static_cast<S32>((S64{a} + b + 1) >> 1); }
U32 __nv_uhadd(U32 a, U32 b) { return (U64{a} + b) >> 1; }
U32 __nv_urhadd(U32 a, U32 b) { return (U64{a} + b + 1) >> 1; }
U32 __nv_sad(S32 a, S32 b, U32 sum) { return distance(a, b) + sum; }
U32 __nv_usad(U32 a, U32 b, U32 sum) { return distance(a, b) + sum; }

/// Each of the selector's low nibbles picks a byte; with its top bit set, that byte's sign.
U32 ptx_prmt_b32(U32 low, U32 high, U32 selector) {
    U32 word = 0;
    for (unsigned position = 0; position < 4; ++position, selector >>= 4) {
        const auto byte = static_cast<S8>(joined(low, high) >> (selector % 8 * 8));
        word |= U32{static_cast<U8>((selector & 8) != 0 ? byte >> 7 : byte)} << (position * 8);
    }
    return word;
}
U32 __nv_byte_perm(U32 low, U32 high, U32 selector) { return ptx_prmt_b32(low, high, selector & 0x7777); }

/// The position of the set bit that is `offset` set bits on from `base`, counting `base` itself.
U32 nvvm_fns(U32 bits, U32 base, S32 offset) {
    if (offset == 0) {
        return base < 32 && (bits >> base & 1) != 0 ? base : ~0U;
    }
    U32 remaining = __nv_abs(offset);
    for (U32 position = base; position < 32; position += offset > 0 ? 1 : -1) {
        if ((bits >> position & 1) != 0 && --remaining == 0) {
            return position;
        }
    }
    return ~0U;
}

U32 ptx_shf_l_wrap_b32(U32 low, U32 high, U32 by) { return joined(low, high) << (by % 32) >> 32; }
U32 ptx_shf_l_clamp_b32(U32 low, U32 high, U32 by) { return joined(low, high) << least(by, 32U) >> 32; }
U32 ptx_shf_r_wrap_b32(U32 low, U32 high, U32 by) { return joined(low, high) >> (by % 32); }
U32 ptx_shf_r_clamp_b32(U32 low, U32 high, U32 by) { return joined(low, high) >> least(by, 32U); }

U32 ptx_bfe_u32(U32 a, U8 start, U8 count) {
    return U64{a} >> least<U8>(start, 32) & ((U64{1} << least<U8>(count, 32)) - 1);
}
U32 ptx_bmsk_clamp_b32(U32 start, U32 count) { return ((U64{1} << least(count, 32U)) - 1) << least(start, 32U); }
U32 ptx_bfi_b32(U32 field, U32 a, U8 start, U8 count) {
    const U32 mask = ptx_bmsk_clamp_b32(start, count);
    return (a & ~mask) | (U64{field} << least<U8>(start, 32) & mask);
}
U32 ptx_bfind_u32(U32 a) { return std::bit_width(a) - 1; }
U32 ptx_bfind_u64(U64 a) { return std::bit_width(a) - 1; }
U32 ptx_bfind_shiftamt_u32(U32 a) { return a == 0 ? ~0U : std::countl_zero(a); }
U32 ptx_bfind_shiftamt_u64(U64 a) { return a == 0 ? ~0U : std::countl_zero(a); }
S32 ptx_popc_b32(U32 a) { return std::popcount(a); }
S32 ptx_clz_b32(U32 a) { return std::countl_zero(a); }
U32 ptx_brev_b32(U32 a) { return __nv_brev(a); }
S32 ptx_mul_hi_s32(S32 a, S32 b) { return __nv_mulhi(a, b); }
U32 ptx_mul_hi_u32(U32 a, U32 b) { return __nv_umulhi(a, b); }
U64 ptx_mul_hi_u64(U64 a, U64 b) { return __nv_umul64hi(a, b); }
S64 ptx_mul_wide_s32(S32 a, S32 b) { return product(a, b); }
U64 ptx_mul_wide_u32(U32 a, U32 b) { return U64{a} * b; }
U64 ptx_mad_wide_u32(U32 a, U32 b, U64 c) { return U64{a} * b + c; }

#define BITWISE(type, Value)                                                                                 \
    Value ptx_and_##type(Value a, Value b) { return a & b; }                                                 \
    Value ptx_or_##type(Value a, Value b) { return a | b; }                                                  \
    Value ptx_xor_##type(Value a, Value b) { return a ^ b; }
#define ARITHMETIC(type, Value)                                                                              \
    Value ptx_add_##type(U64 a, U64 b) { return static_cast<Value>(a + b); }                                 \
    Value ptx_sub_##type(U64 a, U64 b) { return static_cast<Value>(a - b); }                                 \
    Value ptx_mul_lo_##type(U64 a, U64 b) { return static_cast<Value>(a * b); }                              \
    Value ptx_mad_lo_##type(U64 a, U64 b, U64 c) { return static_cast<Value>(a * b + c); }                   \
    Value ptx_min_##type(Value a, Value b) { return least(a, b); }                                           \
    Value ptx_max_##type(Value a, Value b) { return greatest(a, b); }
#define ANY_INTEGER(type, Value)                                                                             \
    Value ptx_shr_##type(Value a, U32 by) { return static_cast<Value>(static_cast<__int128>(a) >> least(by, 64U)); } \
    Value ptx_selp_##type(Value a, Value b, bool first) { return first ? a : b; }                            \
    bool ptx_setp_##type##_modified(Value a, Value b, Modifiers test) { return holds(test, a, b); }
#define INTEGERS(bits)                                                                                       \
    BITWISE(b##bits, U##bits) ARITHMETIC(u##bits, U##bits) ARITHMETIC(s##bits, S##bits)                      \
    ANY_INTEGER(b##bits, U##bits) ANY_INTEGER(u##bits, U##bits) ANY_INTEGER(s##bits, S##bits)                \
    U##bits ptx_not_b##bits(U##bits a) { return ~a; }                                                        \
    U##bits ptx_shl_b##bits(U64 a, U32 by) { return by < 64 ? a << by : 0; }

INTEGERS(16)
INTEGERS(32)
INTEGERS(64)
BITWISE(pred, bool)
bool ptx_not_pred(bool a) { return !a; }

#define ON_PARTS(name, Part, result)                                                                         \
    U32 ptx_##name##_modified(U32 left, U32 right, U32 /*unmerged*/, Modifiers modifiers) {                  \
        return on_parts<Part>(left, right, modifiers, [=](S64 a, S64 b) -> S64 { return result; });          \
    }
#define VIDEO(count, type, Part)                                                                             \
    ON_PARTS(vadd##count##_##type##_##type##_##type, Part, a + b)                                            \
    ON_PARTS(vsub##count##_##type##_##type##_##type, Part, a - b)                                            \
    ON_PARTS(vmin##count##_##type##_##type##_##type, Part, least(a, b))                                      \
    ON_PARTS(vmax##count##_##type##_##type##_##type, Part, greatest(a, b))                                   \
    ON_PARTS(vabsdiff##count##_##type##_##type##_##type, Part, distance(a, b))                               \
    ON_PARTS(vavrg##count##_##type##_##type##_##type, Part, (a + b + (a + b >= 0 ? 1 : 0)) >> 1)             \
    ON_PARTS(vset##count##_##type##_##type, Part, holds(modifiers, a, b))                                    \
    U32 ptx_vabsdiff##count##_add_##type##_##type##_##type(U32 a, U32 b, U32 sum) {                          \
        return sum_over_parts<Part, Part>(a, b, sum, distance<S64>);                                         \
    }
#define DOT_PRODUCTS(type, Byte, Short)                                                                      \
    U32 ptx_dp4a_##type##_##type(U32 a, U32 b, U32 sum) { return sum_over_parts<Byte, Byte>(a, b, sum, product); } \
    U32 ptx_dp2a_lo_##type##_##type(U32 a, U32 b, U32 sum) { return sum_over_parts<Short, Byte>(a, b, sum, product); } \
    U32 ptx_dp2a_hi_##type##_##type(U32 a, U32 b, U32 sum) { return ptx_dp2a_lo_##type##_##type(a, b >> 16, sum); }

VIDEO(2, s32, S16)
VIDEO(2, u32, U16)
VIDEO(4, s32, S8)
VIDEO(4, u32, U8)
DOT_PRODUCTS(s32, S8, S16)
DOT_PRODUCTS(u32, U8, U16)

} // extern "C"
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

} // namespace warproom::gpu::cpu
