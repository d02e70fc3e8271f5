#pragma once

// TinyMT32, after Saito and Matsumoto, "A high quality pseudo random number generator with small internal
// state" (2011). It jumps as in Haramoto et al., "Efficient jump ahead for F2-linear random number
// generators" (2008).

#include "dialect.h"

/// How many whole streams of 2^64 outputs the period of 2^127 - 1 holds.
#define WARPROOM_TINYMT_STREAMS 9223372036854775807UL

/// Bit i is the coefficient of x^i, modulo 2.
typedef struct wr_polynomial {
    wr_u64 low;
    wr_u64 high;
} wr_polynomial;

typedef struct wr_tinymt_parameters {
    wr_u32 mat1;
    wr_u32 mat2;
    wr_u32 tmat;
    wr_u32 characteristic[4]; ///< of degree 127, lowest word first
} wr_tinymt_parameters;

typedef struct wr_tinymt_state {
    wr_u32 word[4]; ///< 127 bits: the first word's highest plays no part, and is kept clear
    wr_tinymt_parameters parameters;
} wr_tinymt_state;

WARPROOM_FUNCTION wr_tinymt_parameters wr_tinymt_standard_parameters(void) {
    const wr_tinymt_parameters standard = {
        0x8F7011EEU, 0xFC78FF1FU, 0x3793FDFFU, {0x98FABA43U, 0x8DCC50C7U, 0xED8DFF4AU, 0xD8524022U}};
    return standard;
}

WARPROOM_FUNCTION wr_u32 wr_tinymt_next(wr_tinymt_state* state) {
    wr_u32* word = state->word;
    wr_u32 x = word[0] ^ word[1] ^ word[2];
    x ^= x << 1;
    const wr_u32 y = word[3] ^ word[3] >> 1 ^ x;
    const wr_u32 if_odd = 0U - (y & 1);
    const wr_u32 oldest = word[1];
    word[0] = oldest & 0x7FFFFFFFU;
    word[1] = word[2] ^ (if_odd & state->parameters.mat1);
    word[2] = x ^ y << 10 ^ (if_odd & state->parameters.mat2);
    word[3] = y;
    // The sum is the one step that is not linear.
    const wr_u32 sum = oldest + (word[2] >> 8);
    return y ^ sum ^ ((0U - (sum & 1)) & state->parameters.tmat);
}

WARPROOM_FUNCTION wr_tinymt_state wr_tinymt_seeded(wr_tinymt_parameters parameters, wr_u32 seed) {
    wr_tinymt_state state = {{seed, parameters.mat1, parameters.mat2, parameters.tmat}, parameters};
    WARPROOM_UNROLL
    for (wr_u32 i = 1; i < 8; ++i) {
        const wr_u32 before = state.word[(i - 1) % 4];
        state.word[i % 4] ^= i + 1812433253U * (before ^ before >> 30);
    }
    state.word[0] &= 0x7FFFFFFFU;
    if ((state.word[0] | state.word[1] | state.word[2] | state.word[3]) == 0) {
        const wr_tinymt_state replacement = {{'T', 'I', 'N', 'Y'}, parameters};
        state = replacement;
    }
    for (int i = 0; i < 8; ++i) {
        wr_tinymt_next(&state);
    }
    return state;
}

WARPROOM_FUNCTION wr_polynomial wr_tinymt_characteristic(wr_tinymt_parameters parameters) {
    const wr_u32* word = parameters.characteristic;
    const wr_polynomial characteristic = {wr_join(word[0], word[1]), wr_join(word[2], word[3])};
    return characteristic;
}

/// a * x, modulo one of degree 127.
WARPROOM_FUNCTION wr_polynomial wr_times_x(wr_polynomial a, wr_polynomial modulus) {
    const wr_u64 if_too_long = 0 - (a.high >> 62 & 1);
    const wr_polynomial product = {a.low << 1 ^ (if_too_long & modulus.low),
                                   (a.high << 1 | a.low >> 63) ^ (if_too_long & modulus.high)};
    return product;
}

/// Modulo 2 the mixed terms of a square cancel, which leaves x^2i for each x^i.
WARPROOM_FUNCTION wr_polynomial wr_squared(wr_polynomial a, wr_polynomial modulus) {
    wr_polynomial square = {0, 0};
    for (int i = 62; i >= 0; --i) {
        square = wr_times_x(wr_times_x(square, modulus), modulus);
        square.low ^= a.high >> i & 1;
    }
    for (int i = 63; i >= 0; --i) {
        square = wr_times_x(wr_times_x(square, modulus), modulus);
        square.low ^= a.low >> i & 1;
    }
    return square;
}

/// Replaces the state by the sum of those i steps on, for each x^i of the polynomial.
WARPROOM_FUNCTION void wr_tinymt_advance(wr_tinymt_state* state, wr_polynomial jump) {
    wr_tinymt_state walker = *state;
    wr_tinymt_state sum = {{0, 0, 0, 0}, state->parameters};
    for (int i = 0; i < 128; ++i) {
        const wr_u32 if_present = 0U - (wr_u32)((i < 64 ? jump.low : jump.high) >> i % 64 & 1);
        WARPROOM_UNROLL
        for (int k = 0; k < 4; ++k) {
            sum.word[k] ^= walker.word[k] & if_present;
        }
        wr_tinymt_next(&walker);
    }
    *state = sum;
}

/// Skips `streams` * 2^64 + `count` outputs.
WARPROOM_FUNCTION void wr_tinymt_skip(wr_tinymt_state* state, wr_u64 streams, wr_u64 count) {
    const wr_polynomial modulus = wr_tinymt_characteristic(state->parameters);
    wr_polynomial jump = {1, 0};
    for (wr_u64 bit = wr_highest_bit(streams); bit != 0; bit /= 2) {
        jump = wr_squared(jump, modulus);
        jump = (streams & bit) != 0 ? wr_times_x(jump, modulus) : jump;
    }
    for (wr_u64 bit = wr_highest_bit(streams != 0 ? ~(wr_u64)0 : count); bit != 0; bit /= 2) {
        jump = wr_squared(jump, modulus);
        jump = (count & bit) != 0 ? wr_times_x(jump, modulus) : jump;
    }
    wr_tinymt_advance(state, jump);
}

/// Whether the polynomial belongs to mat1 and mat2: the true one takes every state to zero.
WARPROOM_FUNCTION bool wr_tinymt_is_valid(wr_tinymt_state state) {
    const wr_polynomial characteristic = wr_tinymt_characteristic(state.parameters);
    wr_tinymt_advance(&state, characteristic);
    return characteristic.high >> 63 == 1 &&
           (state.word[0] | state.word[1] | state.word[2] | state.word[3]) == 0;
}
