#pragma once

// The library in OpenCL C. G is philox, threefry, mrg32k3a, tinymt32 or randu.
//
//     wr_G generator;
//     if (!wr_G_start(&generator, seed, wr_work_item())) return;
//     float x = wr_G_uniform_float(&generator);
//
// A kernel cannot throw, so wr_G_start returns false for a seed or stream that C++ would refuse.

#include "counter.h"
#include "mrg32k3a.h"
#include "randu.h"
#include "tinymt32.h"
#include "transforms.h"

/// This work item's number, whatever the size of the work groups.
WARPROOM_FUNCTION wr_u64 wr_work_item(void) {
    return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
}

#define WARPROOM_COUNTER_GENERATOR(G)                                                                        \
    typedef struct {                                                                                         \
        wr_counter_state state;                                                                              \
    } wr_##G;                                                                                                \
    WARPROOM_FUNCTION bool wr_##G##_start(wr_##G* generator, wr_u64 seed, wr_u64 stream) {                   \
        wr_counter_start(&generator->state, wr_##G##_cipher, seed, stream);                                  \
        return true;                                                                                         \
    }                                                                                                        \
    WARPROOM_FUNCTION wr_u32 wr_##G##_next(wr_##G* generator) {                                              \
        return wr_counter_next(&generator->state, wr_##G##_cipher);                                          \
    }                                                                                                        \
    WARPROOM_FUNCTION void wr_##G##_discard(wr_##G* generator, wr_u64 count) {                               \
        wr_counter_discard(&generator->state, wr_##G##_cipher, count);                                       \
    }
WARPROOM_COUNTER_GENERATOR(philox)
WARPROOM_COUNTER_GENERATOR(threefry)

typedef wr_mrg_state wr_mrg32k3a;

WARPROOM_FUNCTION bool wr_mrg32k3a_start_from(wr_mrg32k3a* generator, wr_mrg_state origin, wr_u64 stream,
                                              wr_u64 substream) {
    *generator = origin;
    wr_mrg_enter(generator, stream, substream);
    return wr_mrg_is_valid(origin) && stream < WARPROOM_MRG_STREAMS && substream < WARPROOM_MRG_SUBSTREAMS;
}

WARPROOM_FUNCTION bool wr_mrg32k3a_start_substream(wr_mrg32k3a* generator, wr_u64 seed, wr_u64 stream,
                                                   wr_u64 substream) {
    return wr_mrg32k3a_start_from(generator, wr_mrg_seeded(seed), stream, substream);
}

WARPROOM_FUNCTION bool wr_mrg32k3a_start(wr_mrg32k3a* generator, wr_u64 seed, wr_u64 stream) {
    return wr_mrg32k3a_start_substream(generator, seed, stream, 0);
}

WARPROOM_FUNCTION wr_u32 wr_mrg32k3a_next(wr_mrg32k3a* generator) {
    return wr_mrg_next(generator);
}

WARPROOM_FUNCTION void wr_mrg32k3a_discard(wr_mrg32k3a* generator, wr_u64 count) {
    wr_mrg_discard(generator, count);
}

typedef wr_tinymt_state wr_tinymt32;

WARPROOM_FUNCTION bool wr_tinymt32_start_with(wr_tinymt32* generator, wr_tinymt_parameters parameters,
                                              wr_u64 seed, wr_u64 stream) {
    *generator = wr_tinymt_seeded(parameters, (wr_u32)seed);
    wr_tinymt_skip(generator, stream, 0);
    return seed <= 0xFFFFFFFFU && stream < WARPROOM_TINYMT_STREAMS && wr_tinymt_is_valid(*generator);
}

WARPROOM_FUNCTION bool wr_tinymt32_start(wr_tinymt32* generator, wr_u64 seed, wr_u64 stream) {
    return wr_tinymt32_start_with(generator, wr_tinymt_standard_parameters(), seed, stream);
}

WARPROOM_FUNCTION wr_u32 wr_tinymt32_next(wr_tinymt32* generator) {
    return wr_tinymt_next(generator);
}

WARPROOM_FUNCTION void wr_tinymt32_discard(wr_tinymt32* generator, wr_u64 count) {
    wr_tinymt_skip(generator, 0, count);
}

typedef struct {
    wr_u32 last;
} wr_randu;

WARPROOM_FUNCTION bool wr_randu_start(wr_randu* generator, wr_u64 seed, wr_u64 stream) {
    generator->last = wr_randu_after((wr_u32)seed, stream * WARPROOM_RANDU_STREAM_LENGTH);
    return wr_randu_is_valid(seed) && stream < WARPROOM_RANDU_STREAMS;
}

WARPROOM_FUNCTION void wr_randu_discard(wr_randu* generator, wr_u64 count) {
    generator->last = wr_randu_after(generator->last, count);
}

WARPROOM_FUNCTION wr_u32 wr_randu_next(wr_randu* generator) {
    wr_randu_discard(generator, 1);
    return generator->last;
}

// C has no templates, so macros give each generator the distributions of distributions.hpp.
#define WARPROOM_DISTRIBUTIONS(G, lowest, highest)                                                           \
    WARPROOM_FUNCTION wr_u32 wr_##G##_scaled_word(wr_##G* generator) {                                       \
        return (wr_##G##_next(generator) - lowest) *                                                         \
               (wr_u32)(0x100000000UL / ((wr_u64)highest - lowest + 1));                                     \
    }                                                                                                        \
    WARPROOM_FUNCTION wr_u32 wr_##G##_bits(wr_##G* generator) {                                              \
        if (lowest == 0 && highest == 0xFFFFFFFFU) {                                                         \
            return wr_##G##_next(generator);                                                                 \
        }                                                                                                    \
        wr_u32 halves[2];                                                                                    \
        for (int got = 0; got < 2;) {                                                                        \
            got += wr_try_16_bits(wr_##G##_next(generator) - lowest, highest - lowest + 1, &halves[got]);    \
        }                                                                                                    \
        return halves[0] << 16 | halves[1];                                                                  \
    }                                                                                                        \
    WARPROOM_FUNCTION wr_u32 wr_##G##_below(wr_##G* generator, wr_u32 bound) {                               \
        wr_u32 result;                                                                                       \
        while (!wr_try_below(wr_##G##_bits(generator), bound, &result)) {                                    \
        }                                                                                                    \
        return result;                                                                                       \
    }                                                                                                        \
    WARPROOM_FUNCTION float wr_##G##_uniform_float(wr_##G* generator) {                                      \
        return wr_uniform_float(wr_##G##_scaled_word(generator));                                            \
    }                                                                                                        \
    WARPROOM_FUNCTION float wr_##G##_exponential(wr_##G* generator) {                                        \
        return wr_exponential_float(wr_##G##_scaled_word(generator));                                        \
    }                                                                                                        \
    WARPROOM_FUNCTION float wr_##G##_normal(wr_##G* generator) {                                             \
        const wr_u32 word = wr_##G##_scaled_word(generator);                                                 \
        float first, second;                                                                                 \
        wr_normal_floats(word, wr_##G##_scaled_word(generator), &first, &second);                            \
        return first;                                                                                        \
    }
WARPROOM_DISTRIBUTIONS(philox, 0U, 0xFFFFFFFFU)
WARPROOM_DISTRIBUTIONS(threefry, 0U, 0xFFFFFFFFU)
WARPROOM_DISTRIBUTIONS(mrg32k3a, 1U, WARPROOM_MRG_MODULUS_0)
WARPROOM_DISTRIBUTIONS(tinymt32, 0U, 0xFFFFFFFFU)
WARPROOM_DISTRIBUTIONS(randu, 1U, 0x7FFFFFFFU)

#ifdef WARPROOM_HAS_DOUBLES

#define WARPROOM_DOUBLE_FROM_TWO_WORDS(G)                                                                    \
    WARPROOM_FUNCTION double wr_##G##_uniform_double(wr_##G* generator) {                                    \
        const wr_u32 high = wr_##G##_scaled_word(generator);                                                 \
        return wr_uniform_double(high, wr_##G##_scaled_word(generator));                                     \
    }
WARPROOM_DOUBLE_FROM_TWO_WORDS(philox)
WARPROOM_DOUBLE_FROM_TWO_WORDS(threefry)
WARPROOM_DOUBLE_FROM_TWO_WORDS(tinymt32)
WARPROOM_DOUBLE_FROM_TWO_WORDS(randu)

WARPROOM_FUNCTION double wr_mrg32k3a_uniform_double(wr_mrg32k3a* generator) {
    return wr_mrg_double(wr_mrg_next(generator));
}

#define WARPROOM_DOUBLE_DISTRIBUTIONS(G)                                                                     \
    WARPROOM_FUNCTION double wr_##G##_exponential_double(wr_##G* generator) {                                \
        return wr_exponential_double(wr_##G##_uniform_double(generator));                                    \
    }                                                                                                        \
    WARPROOM_FUNCTION double wr_##G##_normal_double(wr_##G* generator) {                                     \
        const double uniform = wr_##G##_uniform_double(generator);                                           \
        double first, second;                                                                                \
        wr_normal_doubles(uniform, wr_##G##_uniform_double(generator), &first, &second);                     \
        return first;                                                                                        \
    }                                                                                                        \
    WARPROOM_FUNCTION wr_u32 wr_##G##_poisson(wr_##G* generator, double mean) {                              \
        wr_u32 count = 0;                                                                                    \
        for (bool done = !(mean >= 0 && mean <= WARPROOM_POISSON_LARGEST_MEAN); !done;) {                    \
            const double uniform = wr_##G##_uniform_double(generator);                                       \
            done = wr_try_poisson(uniform, wr_##G##_uniform_double(generator), mean, &count);                \
        }                                                                                                    \
        return count;                                                                                        \
    }
WARPROOM_DOUBLE_DISTRIBUTIONS(philox)
WARPROOM_DOUBLE_DISTRIBUTIONS(threefry)
WARPROOM_DOUBLE_DISTRIBUTIONS(mrg32k3a)
WARPROOM_DOUBLE_DISTRIBUTIONS(tinymt32)
WARPROOM_DOUBLE_DISTRIBUTIONS(randu)

#endif
