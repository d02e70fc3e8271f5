#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace warproom {

/// What a run says that it needs of its device.
struct Needs {
    std::optional<int> architecture; ///< at least this: 80 for sm_80
    std::optional<std::uint64_t> memory_bytes;
    bool double_precision = false;
    std::optional<std::string> device; ///< the label of the only one that will do
};

} // namespace warproom
