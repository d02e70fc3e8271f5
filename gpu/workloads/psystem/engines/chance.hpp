#pragma once

// How conflicts are settled. A draw is a hash of the seed, the step, the membrane and the rule, so it is the
// same whichever thread or device asks for it, and in whatever order.

#include "gpu/workloads/psystem/system.hpp"

#ifdef __CUDACC__
#define WARPROOM_ANYWHERE __host__ __device__ __forceinline__
#else
#define WARPROOM_ANYWHERE inline
#endif

namespace warproom::psystem {

/// The choices of one membrane in one step. Rules are named by their number in the file.
struct Chance {
    static constexpr unsigned number_bits = 21;
    static constexpr unsigned rank_bits = 40;

    bool is_seeded = false;
    std::uint64_t seed = 0;
    std::uint64_t step = 0;
    Position membrane = 0;

    /// The rule with the lower rank has its turn first. No two are equal.
    WARPROOM_ANYWHERE std::uint64_t rank(std::uint32_t rule) const {
        return is_seeded ? (draw(rule) >> (64 - rank_bits + number_bits) << number_bits) | rule : rule;
    }

    /// How many of `copies` an evolution rule takes when others want them too.
    WARPROOM_ANYWHERE Count share(std::uint32_t rule, Count copies) const {
        const std::uint64_t drawn = mix(draw(rule));
        return copies + 1 == 0 ? drawn : drawn % (copies + 1);
    }

private:
    /// SplitMix64.
    WARPROOM_ANYWHERE static std::uint64_t mix(std::uint64_t bits) {
        bits += 0x9E3779B97F4A7C15;
        bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
        return bits ^ (bits >> 31U);
    }

    WARPROOM_ANYWHERE std::uint64_t draw(std::uint32_t rule) const {
        return mix(mix(mix(seed) + step) ^ (std::uint64_t{membrane} << 32U | rule));
    }
};

} // namespace warproom::psystem
