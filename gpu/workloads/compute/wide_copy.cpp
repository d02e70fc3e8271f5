#include "gpu/workloads/compute/wide_copy.hpp"

#include "core/process/parallel.hpp"

#include <algorithm>
#include <cstring>

namespace warproom::compute {

std::size_t copying_cores() {
    return std::clamp(usable_cores() / 4, 1U, 4U);
}

void wide_copy(std::span<const std::byte> from, std::byte* to) noexcept {
    // Starting a thread takes as long as copying this much.
    constexpr std::size_t piece = std::size_t{256} << 10;
    const std::size_t pieces = (from.size() + piece - 1) / piece;
    try {
        in_parallel(pieces, std::min(copying_cores(), pieces / 2 + 1), [&](std::size_t number) {
            const std::size_t at = number * piece;
            std::memcpy(to + at, from.data() + at, std::min(piece, from.size() - at));
        });
    } catch (const std::exception&) { // no thread could be started
        std::ranges::copy(from, to);
    }
}

} // namespace warproom::compute
