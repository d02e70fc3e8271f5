#pragma once

#include <cstdint>

namespace warproom::gpu::cpu {

/// The modifiers of a PTX instruction that change its result, as a set of bits. A function of the kernel
/// library whose name ends in "_modified" takes them after its operands.
using Modifiers = std::uint32_t;

namespace modifier {

// With none of these three, the rounding is to the nearest.
inline constexpr Modifiers toward_zero = 1 << 0;
inline constexpr Modifiers downward = 1 << 1;
inline constexpr Modifiers upward = 1 << 2;
inline constexpr Modifiers to_integer = 1 << 3;
inline constexpr Modifiers saturate = 1 << 4;

// A comparison is the set of outcomes for which it holds.
inline constexpr Modifiers less = 1 << 5;
inline constexpr Modifiers equal = 1 << 6;
inline constexpr Modifiers greater = 1 << 7;
inline constexpr Modifiers unordered = 1 << 8;

} // namespace modifier
} // namespace warproom::gpu::cpu
