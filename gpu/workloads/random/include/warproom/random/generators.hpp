#pragma once

// The generators. `G(seed, stream)` starts a stream that overlaps no other of the same seed.

#include "portable/counter.h"
#include "portable/mrg32k3a.h"
#include "portable/randu.h"
#include "portable/tinymt32.h"
#include "rules.hpp"

namespace warproom::random {

/// 2^64 streams of 2^66 outputs. Starting a stream and skipping ahead cost no more than four outputs.
template <wr_cipher Cipher>
class CounterGenerator : public GeneratorBase<CounterGenerator<Cipher>> {
public:
    static constexpr const char* name = Cipher == wr_philox_cipher ? "philox4x32-10" : "threefry4x32-20";

    WARPROOM_HOST_DEVICE explicit CounterGenerator(std::uint64_t seed = 0, std::uint64_t stream = 0) {
        wr_counter_start(&state_, Cipher, seed, stream);
    }

    WARPROOM_HOST_DEVICE std::uint32_t next() { return wr_counter_next(&state_, Cipher); }
    WARPROOM_HOST_DEVICE void discard(std::uint64_t count) { wr_counter_discard(&state_, Cipher, count); }

    /// Outputs come in blocks of four. This moves to the first of a later block.
    WARPROOM_HOST_DEVICE void skip_blocks(std::uint64_t count) {
        wr_counter_skip_blocks(&state_, Cipher, count);
    }
    WARPROOM_HOST_DEVICE const wr_counter_state& state() const { return state_; }

private:
    wr_counter_state state_;
};

using Philox = CounterGenerator<wr_philox_cipher>;
using Threefry = CounterGenerator<wr_threefry_cipher>;

template <class G>
inline constexpr bool is_counter_based = std::is_same_v<G, Philox> || std::is_same_v<G, Threefry>;

/// Nearly 2^64 streams, each of 2^51 substreams of 2^76 outputs. An output is not quite a 32-bit word.
class Mrg32k3a : public GeneratorBase<Mrg32k3a> {
public:
    static constexpr const char* name = "mrg32k3a";
    static constexpr std::uint32_t lowest = 1;
    static constexpr std::uint32_t highest = WARPROOM_MRG_MODULUS_0;

    WARPROOM_HOST_DEVICE explicit Mrg32k3a(std::uint64_t seed = 0, std::uint64_t stream = 0,
                                           std::uint64_t substream = 0)
        : Mrg32k3a(wr_mrg_seeded(seed), stream, substream) {}

    /// From the six words that RngStreams takes as its seed.
    WARPROOM_HOST_DEVICE explicit Mrg32k3a(wr_mrg_state origin, std::uint64_t stream = 0,
                                           std::uint64_t substream = 0)
        : state_(origin) {
        if (!wr_mrg_is_valid(origin)) {
            WARPROOM_REFUSE(
                "This seed is degenerate for mrg32k3a: it leaves half of the state zero or out of "
                "range. Use another seed.");
        }
        if (stream >= WARPROOM_MRG_STREAMS || substream >= WARPROOM_MRG_SUBSTREAMS) {
            WARPROOM_REFUSE(
                "Streams of mrg32k3a must be below 18446446923712103913 and substreams below 2^51, "
                "or they would overlap others.");
        }
        wr_mrg_enter(&state_, stream, substream);
    }

    WARPROOM_HOST_DEVICE std::uint32_t next() { return wr_mrg_next(&state_); }
    WARPROOM_HOST_DEVICE double next_double() { return wr_mrg_double(next()); }
    WARPROOM_HOST_DEVICE void discard(std::uint64_t count) { wr_mrg_discard(&state_, count); }

    WARPROOM_HOST_DEVICE void advance(const wr_mrg_jump& jump) { wr_mrg_advance(&state_, jump); }
    WARPROOM_HOST_DEVICE const wr_mrg_state& state() const { return state_; }

private:
    wr_mrg_state state_;
};

/// 2^63 - 1 streams of 2^64 outputs, from a 32-bit seed.
class TinyMt32 : public GeneratorBase<TinyMt32> {
public:
    static constexpr const char* name = "tinymt32";

    WARPROOM_HOST_DEVICE explicit TinyMt32(std::uint64_t seed = 0, std::uint64_t stream = 0)
        : TinyMt32(wr_tinymt_standard_parameters(), seed, stream) {}

    /// With a set of parameters from TinyMT's dynamic creator.
    WARPROOM_HOST_DEVICE TinyMt32(const wr_tinymt_parameters& parameters, std::uint64_t seed,
                                  std::uint64_t stream = 0)
        : state_(wr_tinymt_seeded(parameters, static_cast<std::uint32_t>(seed))) {
        if (seed > highest) {
            WARPROOM_REFUSE("A seed of tinymt32 has only 32 bits. Use one up to 4294967295.");
        }
        if (stream >= WARPROOM_TINYMT_STREAMS) {
            WARPROOM_REFUSE("Streams of tinymt32 must be below 2^63 - 1, or they would overlap others.");
        }
        if (!wr_tinymt_is_valid(state_)) {
            WARPROOM_REFUSE("This characteristic polynomial does not belong to mat1 and mat2, so tinymt32 "
                            "would jump wrongly. Take all of them from one row of parameters.");
        }
        wr_tinymt_skip(&state_, stream, 0);
    }

    WARPROOM_HOST_DEVICE std::uint32_t next() { return wr_tinymt_next(&state_); }
    WARPROOM_HOST_DEVICE void discard(std::uint64_t count) { wr_tinymt_skip(&state_, 0, count); }

private:
    wr_tinymt_state state_;
};

/// The bad example. Never use it for results.
class Randu : public GeneratorBase<Randu> {
public:
    static constexpr const char* name = "randu";
    static constexpr std::uint32_t lowest = 1;
    static constexpr std::uint32_t highest = 0x7FFFFFFF;

    WARPROOM_HOST_DEVICE explicit Randu(std::uint64_t seed = 1, std::uint64_t stream = 0)
        : last_(wr_randu_after(static_cast<std::uint32_t>(seed), stream * WARPROOM_RANDU_STREAM_LENGTH)) {
        if (!wr_randu_is_valid(seed)) {
            WARPROOM_REFUSE("This seed is degenerate for randu. Use an odd one below 2^31.");
        }
        if (stream >= WARPROOM_RANDU_STREAMS) {
            WARPROOM_REFUSE("The period of randu holds only 512 streams, of 2^20 outputs. Use fewer streams, "
                            "or a better generator.");
        }
    }

    WARPROOM_HOST_DEVICE std::uint32_t next() { return last_ = wr_randu_after(last_, 1); }
    WARPROOM_HOST_DEVICE void discard(std::uint64_t count) { last_ = wr_randu_after(last_, count); }

private:
    std::uint32_t last_;
};

#ifdef __CUDACC__
/// The calling thread's own stream. Its number is the thread's place in the whole grid, x first, and so does
/// not depend on the size of the blocks.
template <class G = Philox>
__device__ G thread_stream(std::uint64_t seed) {
    static_assert(follows_the_rules<G>());
    const std::uint64_t x = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const std::uint64_t y = std::uint64_t{blockIdx.y} * blockDim.y + threadIdx.y;
    const std::uint64_t z = std::uint64_t{blockIdx.z} * blockDim.z + threadIdx.z;
    return G(seed, (z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x);
}
#endif

} // namespace warproom::random
