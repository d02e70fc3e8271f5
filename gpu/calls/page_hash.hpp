#pragma once

#include "core/protocol/wire.hpp"

namespace warproom::gpu {

/// Memory that both sides hold is compared in pages of this size, by their hashes.
inline constexpr std::size_t mirror_page = 4096;
/// How much of it one call compares.
inline constexpr std::size_t largest_comparison = 4096 * mirror_page;

std::uint64_t page_hash(ByteView page);

} // namespace warproom::gpu
