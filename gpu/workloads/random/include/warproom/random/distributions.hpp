#pragma once

// Distributions, for host and device. None keeps a spare value, so a generator's state is all there is to
// save.

#include "portable/transforms.h"
#include "rules.hpp"

namespace warproom::random {

/// Whether the generator's authors define its doubles themselves, from one output each.
template <class G, class = void>
inline constexpr bool has_own_doubles = false;
template <class G>
inline constexpr bool has_own_doubles<G, std::void_t<decltype(std::declval<G&>().next_double())>> = true;

/// One output, stretched so that its highest bits are uniform. For most generators that is `next()`.
template <class G>
WARPROOM_HOST_DEVICE std::uint32_t scaled_word(G& generator) {
    static_assert(follows_the_rules<G>());
    return (generator.next() - G::lowest) * static_cast<std::uint32_t>(rules::word_range / rules::range<G>);
}

/// 32 unbiased bits. A generator whose outputs are not full words gives 16 from each.
template <class G>
WARPROOM_HOST_DEVICE std::uint32_t bits(G& generator) {
    static_assert(follows_the_rules<G>());
    if constexpr (rules::range<G> == rules::word_range) {
        return generator.next();
    } else {
        std::uint32_t high = 0;
        std::uint32_t low = 0;
        while (!wr_try_16_bits(generator.next() - G::lowest, rules::range<G>, &high)) {
        }
        while (!wr_try_16_bits(generator.next() - G::lowest, rules::range<G>, &low)) {
        }
        return high << 16 | low;
    }
}

/// From 0 to `bound` - 1, each as likely as the others.
template <class G>
WARPROOM_HOST_DEVICE std::uint32_t below(G& generator, std::uint32_t bound) {
    if (bound == 0) {
        WARPROOM_REFUSE("No number is below 0. Give below() a bound of 1 or more.");
    }
    std::uint32_t result = 0;
    while (!wr_try_below(random::bits(generator), bound, &result)) {
    }
    return result;
}

/// From `first` to `last`, both included.
template <class G>
WARPROOM_HOST_DEVICE int between(G& generator, int first, int last) {
    if (first > last) {
        WARPROOM_REFUSE("between() was given its ends the wrong way round. Put the smaller first.");
    }
    const std::uint32_t choices = static_cast<std::uint32_t>(last) - static_cast<std::uint32_t>(first) + 1;
    return static_cast<int>(static_cast<std::uint32_t>(first) +
                            (choices == 0 ? random::bits(generator) : random::below(generator, choices)));
}

/// In [0, 1). A float has 24 random bits and a double 53, unless the generator has doubles of its own.
template <class Real = float, class G>
WARPROOM_HOST_DEVICE Real uniform(G& generator) {
    static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                  "This distribution gives a float or a double. For integers, use below() or between().");
    if constexpr (std::is_same_v<Real, float>) {
        return wr_uniform_float(random::scaled_word(generator));
    } else if constexpr (has_own_doubles<G>) {
        static_assert(follows_the_rules<G>());
        return generator.next_double();
    } else {
        const std::uint32_t high = random::scaled_word(generator);
        return wr_uniform_double(high, random::scaled_word(generator));
    }
}

/// With mean 1.
template <class Real = float, class G>
WARPROOM_HOST_DEVICE Real exponential(G& generator) {
    if constexpr (std::is_same_v<Real, float>) {
        return wr_exponential_float(random::scaled_word(generator));
    } else {
        return wr_exponential_double(random::uniform<Real>(generator));
    }
}

template <class Real>
struct NormalPair {
    Real first;
    Real second;
};

/// Two independent normals with mean 0 and deviation 1, for the price of one.
template <class Real = float, class G>
WARPROOM_HOST_DEVICE NormalPair<Real> normal_pair(G& generator) {
    NormalPair<Real> pair{};
    if constexpr (std::is_same_v<Real, float>) {
        const std::uint32_t word = random::scaled_word(generator);
        wr_normal_floats(word, random::scaled_word(generator), &pair.first, &pair.second);
    } else {
        const double first = random::uniform<Real>(generator);
        wr_normal_doubles(first, random::uniform<Real>(generator), &pair.first, &pair.second);
    }
    return pair;
}

template <class Real = float, class G>
WARPROOM_HOST_DEVICE Real normal(G& generator) {
    return random::normal_pair<Real>(generator).first;
}

template <class G>
WARPROOM_HOST_DEVICE std::uint32_t poisson(G& generator, double mean) {
    const bool is_possible = mean >= 0 && mean <= WARPROOM_POISSON_LARGEST_MEAN;
    if (!is_possible) {
        WARPROOM_REFUSE("Give poisson() a mean from 0 to 1e9.");
    }
    for (std::uint32_t count = 0;;) {
        const double first = random::uniform<double>(generator);
        if (wr_try_poisson(first, random::uniform<double>(generator), mean, &count)) {
            return count;
        }
    }
}

} // namespace warproom::random
