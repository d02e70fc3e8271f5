#pragma once

// Inputs for demos and benchmarks, the same on every machine.

#include <warproom/random.hpp>

#include <vector>

namespace warproom::compute {

/// Of every size and sign.
inline std::vector<int> sample_ints(std::size_t count, std::uint64_t seed = 1) {
    random::Philox generator(seed);
    std::vector<int> values(count);
    for (int& value : values) {
        value = static_cast<int>(generator());
    }
    return values;
}

/// From -1 to 1.
template <class Real>
std::vector<Real> sample_reals(std::size_t count, std::uint64_t seed = 1) {
    random::Philox generator(seed);
    std::vector<Real> values(count);
    for (Real& value : values) {
        value = static_cast<Real>(static_cast<int>(generator()) * 0x1p-31);
    }
    return values;
}

} // namespace warproom::compute
