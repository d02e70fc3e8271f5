#pragma once

#include <cstddef>
#include <span>

namespace warproom::compute {

/// How many cores a large copy takes. The rest are left to the lanes that carry it on.
std::size_t copying_cores();

/// As memcpy, and never throws. One core copies no faster than the lanes send, so a large copy is shared
/// among several.
void wide_copy(std::span<const std::byte> from, std::byte* to) noexcept;

} // namespace warproom::compute
