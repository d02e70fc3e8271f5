#pragma once

// What an array can be filled with. Each takes a fixed number of outputs for a value, so a thread can skip
// straight to its part of the array, and the array is the same however the work is shared.

#include "distributions.hpp"

namespace warproom::random {

/// `next()`, into 32-bit words.
struct Outputs {
    static constexpr unsigned values_per_draw = 1;

    template <class G>
    WARPROOM_HOST_DEVICE void draw(G& generator, std::uint32_t* values) const {
        values[0] = generator.next();
    }
};

/// `uniform()`, into floats or doubles.
struct Uniform {
    static constexpr unsigned values_per_draw = 1;

    template <class G, class Real>
    WARPROOM_HOST_DEVICE void draw(G& generator, Real* values) const {
        values[0] = random::uniform<Real>(generator);
    }
};

/// `normal_pair()`. For an odd count, the last pair's second value is dropped.
struct Normal {
    static constexpr unsigned values_per_draw = 2;
    double mean = 0;
    double deviation = 1;

    template <class G, class Real>
    WARPROOM_HOST_DEVICE void draw(G& generator, Real* values) const {
        const NormalPair<Real> pair = random::normal_pair<Real>(generator);
        values[0] = static_cast<Real>(mean) + static_cast<Real>(deviation) * pair.first;
        values[1] = static_cast<Real>(mean) + static_cast<Real>(deviation) * pair.second;
    }
};

/// `exponential()`.
struct Exponential {
    static constexpr unsigned values_per_draw = 1;
    double mean = 1;

    template <class G, class Real>
    WARPROOM_HOST_DEVICE void draw(G& generator, Real* values) const {
        values[0] = static_cast<Real>(mean) * random::exponential<Real>(generator);
    }
};

/// Words are filled with outputs, and floats and doubles with uniforms, unless the caller says otherwise.
template <class Value>
using DefaultFiller = std::conditional_t<std::is_integral_v<Value>, Outputs, Uniform>;

/// How many outputs an array of `count` values takes.
template <class Value, class G, class Filler>
WARPROOM_HOST_DEVICE constexpr std::uint64_t outputs_taken(std::uint64_t count) {
    static_assert(std::is_same_v<Value, std::uint32_t> || std::is_floating_point_v<Value>,
                  "An array to be filled must hold std::uint32_t, float or double.");
    const std::uint64_t drawn = count + (0 - count) % Filler::values_per_draw;
    return sizeof(Value) == 8 && !has_own_doubles<G> ? 2 * drawn : drawn;
}

} // namespace warproom::random
