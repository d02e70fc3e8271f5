#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer dictates the names.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv);
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
// NOLINTEND(readability-identifier-naming)

namespace warproom {

/// libFuzzer keeps the input that broke the rule, and prints the stack.
inline void require(bool holds) {
    if (!holds) {
        std::abort();
    }
}

} // namespace warproom
