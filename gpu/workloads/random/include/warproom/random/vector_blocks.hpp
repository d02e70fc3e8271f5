#pragma once

// Philox and Threefry with the processor's vector instructions, many blocks at a time.

#include "generators.hpp"

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__CUDA_ARCH__)
#define WARPROOM_HAS_VECTORS
#include <immintrin.h>
#endif

namespace warproom::random {

enum class Vectors { none, avx2, avx512 };

/// The widest that this processor has.
inline Vectors best_vectors() {
#ifdef WARPROOM_HAS_VECTORS
    if (__builtin_cpu_supports("avx512f")) {
        return Vectors::avx512;
    }
    if (__builtin_cpu_supports("avx2")) {
        return Vectors::avx2;
    }
#endif
    return Vectors::none;
}

namespace detail {

#ifdef WARPROOM_HAS_VECTORS

// Each holds the few operations that have no operator. Vectors go by reference, as the code between them is
// compiled for no instruction set in particular until it is inlined.
struct Avx2 {
    using Pairs [[gnu::vector_size(32)]] = std::uint64_t;
    using Words [[gnu::vector_size(32)]] = std::uint32_t;

    [[gnu::target("avx2")]] static void set_all(Pairs& pairs, std::uint64_t value) {
        pairs = Pairs{} + value;
    }
    /// Multiplies each pair's low word.
    [[gnu::target("avx2")]] static void multiply(Pairs& pairs, std::uint32_t factor) {
        pairs = Pairs(_mm256_mul_epu32(__m256i(pairs), _mm256_set1_epi64x(factor)));
    }
    /// Stores a[0], b[0], a[2], b[2], ... and then a[1], b[1], a[3], b[3], ...
    template <class Value>
    [[gnu::target("avx2")]] static void store(Value* out, const Pairs& a, const Pairs& b) {
        for (__m256i words :
             {_mm256_unpacklo_epi64(__m256i(a), __m256i(b)), _mm256_unpackhi_epi64(__m256i(a), __m256i(b))}) {
            if constexpr (std::is_same_v<Value, float>) {
                words = __m256i(_mm256_cvtepi32_ps(__m256i(Words(words) >> 8)) * 0x1p-24F);
            }
            _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), words);
            out += 8;
        }
    }
};

// The masked forms, with every lane chosen, as GCC 12 takes the plain ones for reading undefined values.
struct Avx512 {
    using Pairs [[gnu::vector_size(64)]] = std::uint64_t;
    using Words [[gnu::vector_size(64)]] = std::uint32_t;

    [[gnu::target("avx512f")]] static void set_all(Pairs& pairs, std::uint64_t value) {
        pairs = Pairs{} + value;
    }
    [[gnu::target("avx512f")]] static void multiply(Pairs& pairs, std::uint32_t factor) {
        pairs = Pairs(_mm512_maskz_mul_epu32(0xFF, __m512i(pairs), _mm512_set1_epi64(factor)));
    }
    template <class Value>
    [[gnu::target("avx512f")]] static void store(Value* out, const Pairs& a, const Pairs& b) {
        for (__m512i words : {_mm512_maskz_unpacklo_epi64(0xFF, __m512i(a), __m512i(b)),
                              _mm512_maskz_unpackhi_epi64(0xFF, __m512i(a), __m512i(b))}) {
            if constexpr (std::is_same_v<Value, float>) {
                words = __m512i(_mm512_maskz_cvtepi32_ps(0xFFFF, __m512i(Words(words) >> 8)) * 0x1p-24F);
            }
            _mm512_storeu_si512(out, words);
            out += 16;
        }
    }
};

/// Several vectors of blocks are in flight, so that one's multiplication need not wait for another's.
inline constexpr unsigned vectors_in_flight = 3;

/// The rounds work on the low word of each pair. The high words hold leftovers that nothing reads.
template <class Unit, class G>
struct Rounds;

template <class Unit>
struct Rounds<Unit, Philox> {
    using Pairs = typename Unit::Pairs;
    Pairs keys[10][2];

    [[gnu::always_inline]] explicit Rounds(const std::uint32_t* key) {
        for (unsigned round = 0; round < 10; ++round) {
            Unit::set_all(keys[round][0], key[0] + round * WARPROOM_PHILOX_KEY_STEP_0);
            Unit::set_all(keys[round][1], key[1] + round * WARPROOM_PHILOX_KEY_STEP_1);
        }
    }

    [[gnu::always_inline]] void scramble(Pairs (&blocks)[vectors_in_flight][4]) const {
        WARPROOM_UNROLL
        for (const auto& key : keys) {
            WARPROOM_UNROLL
            for (auto& x : blocks) {
                Pairs first = x[0];
                Pairs second = x[2];
                Unit::multiply(first, WARPROOM_PHILOX_MULTIPLIER_0);
                Unit::multiply(second, WARPROOM_PHILOX_MULTIPLIER_1);
                x[0] = second >> 32 ^ (x[1] ^ key[0]);
                x[1] = second;
                x[2] = first >> 32 ^ (x[3] ^ key[1]);
                x[3] = first;
            }
        }
    }
};

template <class Unit>
struct Rounds<Unit, Threefry> {
    using Pairs = typename Unit::Pairs;
    using Words = typename Unit::Words;
    Pairs keys[6][4]; ///< added at the start, and after every four rounds

    [[gnu::always_inline]] explicit Rounds(const std::uint32_t* key) {
        const std::uint32_t words[5] = {key[0], key[1], 0, 0, WARPROOM_THREEFRY_PARITY ^ key[0] ^ key[1]};
        for (unsigned turn = 0; turn < 6; ++turn) {
            for (unsigned i = 0; i < 4; ++i) {
                Unit::set_all(keys[turn][i], words[(turn + i) % 5] + (i == 3 ? turn : 0));
            }
        }
    }

    [[gnu::always_inline]] void scramble(Pairs (&blocks)[vectors_in_flight][4]) const {
        add_keys(blocks, 0);
        WARPROOM_UNROLL
        for (int round = 0; round < 20; ++round) {
            WARPROOM_UNROLL
            for (auto& x : blocks) {
                mix(x[0], x[round % 2 == 0 ? 1 : 3], wr_threefry_rotation(round, 0));
                mix(x[2], x[round % 2 == 0 ? 3 : 1], wr_threefry_rotation(round, 1));
            }
            if (round % 4 == 3) {
                add_keys(blocks, round / 4 + 1);
            }
        }
    }

    [[gnu::always_inline]] static void mix(Pairs& sum, Pairs& other, int distance) {
        sum += other;
        other = Pairs(Words(other) << distance | Words(other) >> (32 - distance)) ^ sum;
    }

    [[gnu::always_inline]] void add_keys(Pairs (&blocks)[vectors_in_flight][4], int turn) const {
        WARPROOM_UNROLL
        for (unsigned at = 0; at < 4 * vectors_in_flight; ++at) {
            blocks[at / 4][at % 4] += keys[turn][at % 4];
        }
    }
};

template <class Unit, class Value, class G>
[[gnu::always_inline]] inline std::size_t make_blocks_with(Value* out, std::size_t count,
                                                           const G& generator) {
    using Pairs = typename Unit::Pairs;
    constexpr std::uint64_t lanes = sizeof(Pairs) / 8;
    const Rounds<Unit, G> rounds(generator.state().key);
    const std::uint32_t* counter = generator.state().counter.word;
    Pairs stream[2];
    Unit::set_all(stream[0], counter[2]);
    Unit::set_all(stream[1], counter[3]);
    Pairs numbers{};
    for (unsigned lane = 0; lane < lanes; ++lane) { // in the order that `store` undoes
        numbers[lane] = wr_join(counter[0], counter[1]) + lane / 2 + lane % 2 * (lanes / 2);
    }

    std::size_t made = 0;
    while (count - made >= vectors_in_flight * lanes) {
        Pairs blocks[vectors_in_flight][4];
        WARPROOM_UNROLL
        for (auto& x : blocks) {
            x[0] = numbers;
            x[1] = numbers >> 32;
            x[2] = stream[0];
            x[3] = stream[1];
            numbers += lanes;
        }
        rounds.scramble(blocks);
        WARPROOM_UNROLL
        for (const auto& x : blocks) {
            constexpr std::uint64_t low = 0xFFFFFFFF;
            Unit::store(out + 4 * made, (x[0] & low) | x[1] << 32, (x[2] & low) | x[3] << 32);
            made += lanes;
        }
    }
    return made;
}

template <class Value, class G>
[[gnu::target("avx2"), gnu::flatten]] std::size_t make_blocks_with_avx2(Value* out, std::size_t blocks,
                                                                        const G& generator) {
    return make_blocks_with<Avx2>(out, blocks, generator);
}

template <class Value, class G>
[[gnu::target("avx512f"), gnu::flatten]] std::size_t make_blocks_with_avx512(Value* out, std::size_t blocks,
                                                                             const G& generator) {
    return make_blocks_with<Avx512>(out, blocks, generator);
}

#endif

/// Stores up to `blocks` blocks from the generator's present one on, as words or as uniform floats. Returns
/// how many: only as many as fill whole vectors.
template <class Value, class G>
std::size_t make_blocks([[maybe_unused]] Value* out, [[maybe_unused]] std::size_t blocks,
                        [[maybe_unused]] const G& generator, [[maybe_unused]] Vectors vectors) {
#ifdef WARPROOM_HAS_VECTORS
    if (vectors == Vectors::avx512) {
        return make_blocks_with_avx512(out, blocks, generator);
    }
    if (vectors == Vectors::avx2) {
        return make_blocks_with_avx2(out, blocks, generator);
    }
#endif
    return 0;
}

} // namespace detail
} // namespace warproom::random
