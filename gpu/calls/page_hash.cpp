#include "gpu/calls/page_hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace warproom::gpu {

std::uint64_t page_hash(ByteView page) {
    return XXH3_64bits(page.data(), page.size());
}

} // namespace warproom::gpu
