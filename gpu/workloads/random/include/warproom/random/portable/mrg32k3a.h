#pragma once

// MRG32k3a, after L'Ecuyer, "Good parameters and implementations for combined multiple recursive random
// number generators" (1999), with the streams and substreams of L'Ecuyer, Simard, Chen and Kelton (2002). It
// combines two recurrences of order 3, called parts 0 and 1 here.

#include "dialect.h"

#define WARPROOM_MRG_MODULUS_0 4294967087U
#define WARPROOM_MRG_MODULUS_1 4294944443U
/// How many whole streams of 2^127 outputs the period holds, and how many substreams of 2^76 a stream does.
#define WARPROOM_MRG_STREAMS 18446446923712103913UL
#define WARPROOM_MRG_SUBSTREAMS 2251799813685248UL

/// A part's last three values, oldest first; or the coefficients of 1, x and x^2.
typedef struct wr_triple {
    wr_u32 at[3];
} wr_triple;

typedef struct wr_mrg_state {
    wr_triple part[2];
} wr_mrg_state;

/// A jump of n steps: x^n modulo each part's characteristic polynomial.
typedef struct wr_mrg_jump {
    wr_triple part[2];
} wr_mrg_jump;

WARPROOM_FUNCTION wr_u32 wr_mrg_modulus(int part) {
    return part == 0 ? WARPROOM_MRG_MODULUS_0 : WARPROOM_MRG_MODULUS_1;
}

/// A smaller number with the same remainder. The modulus is 2^32 - c, so 2^32 counts as c: no division.
WARPROOM_FUNCTION wr_u64 wr_mrg_fold(wr_u64 value, int part) {
    return (wr_u64)(wr_u32)(value >> 32) * (0U - wr_mrg_modulus(part)) + (wr_u32)value;
}

/// The remainder of a value whose high word, times c, is under 2^31.
WARPROOM_FUNCTION wr_u32 wr_mrg_remainder(wr_u64 value, int part) {
    const wr_u32 c = 0U - wr_mrg_modulus(part);
    const wr_u32 high = (wr_u32)(value >> 32) * c + c;
    const wr_u32 sum = (wr_u32)value + high; // wraps just when the modulus has to be taken off
    return sum < high ? sum : sum - c;
}

WARPROOM_FUNCTION wr_triple wr_mrg_step(wr_triple x, int part) {
    const wr_u32 negated = wr_mrg_modulus(part) - x.at[0];
    const wr_u64 sum = part == 0 ? (wr_u64)1403580 * x.at[1] + (wr_u64)810728 * negated
                                 : wr_mrg_fold((wr_u64)527612 * x.at[2] + (wr_u64)1370589 * negated, part);
    const wr_triple next = {{x.at[1], x.at[2], wr_mrg_remainder(sum, part)}};
    return next;
}

/// From 1 to the first modulus.
WARPROOM_FUNCTION wr_u32 wr_mrg_next(wr_mrg_state* state) {
    state->part[0] = wr_mrg_step(state->part[0], 0);
    state->part[1] = wr_mrg_step(state->part[1], 1);
    const wr_u32 first = state->part[0].at[2];
    const wr_u32 second = state->part[1].at[2];
    return first > second ? first - second : first - second + WARPROOM_MRG_MODULUS_0;
}

WARPROOM_FUNCTION wr_u32 wr_mrg_dot(wr_triple a, wr_triple b, int part) {
    return wr_mrg_remainder(wr_mrg_fold((wr_u64)a.at[0] * b.at[0], part) +
                                wr_mrg_fold((wr_u64)a.at[1] * b.at[1], part) +
                                wr_mrg_fold((wr_u64)a.at[2] * b.at[2], part),
                            part);
}

/// The value n steps after x[i] is the sum of x[i], x[i + 1] and x[i + 2], weighted by the jump.
WARPROOM_FUNCTION void wr_mrg_advance(wr_mrg_state* state, wr_mrg_jump jump) {
    WARPROOM_UNROLL
    for (int part = 0; part < 2; ++part) {
        wr_triple window = state->part[part];
        WARPROOM_UNROLL
        for (int i = 0; i < 3; ++i) {
            state->part[part].at[i] = wr_mrg_dot(jump.part[part], window, part);
            window = wr_mrg_step(window, part);
        }
    }
}

/// One jump after the other: the product of their polynomials, by Horner's rule.
WARPROOM_FUNCTION wr_mrg_jump wr_mrg_combine(wr_mrg_jump a, wr_mrg_jump b) {
    const wr_mrg_jump x_cubed = {
        {{{WARPROOM_MRG_MODULUS_0 - 810728, 1403580, 0}}, {{WARPROOM_MRG_MODULUS_1 - 1370589, 0, 527612}}}};
    wr_mrg_jump product = {{{{0, 0, 0}}, {{0, 0, 0}}}};
    WARPROOM_UNROLL
    for (int part = 0; part < 2; ++part) {
        WARPROOM_UNROLL
        for (int term = 2; term >= 0; --term) {
            const wr_triple before = product.part[part];
            WARPROOM_UNROLL
            for (int i = 0; i < 3; ++i) {
                const wr_triple values = {
                    {i > 0 ? before.at[(i + 2) % 3] : 0, before.at[2], b.part[part].at[term]}};
                const wr_triple weights = {{1, x_cubed.part[part].at[i], a.part[part].at[i]}};
                product.part[part].at[i] = wr_mrg_dot(values, weights, part);
            }
        }
    }
    return product;
}

/// `count` times the same jump, in as many squarings as `count` has bits.
WARPROOM_FUNCTION wr_mrg_jump wr_mrg_repeat(wr_mrg_jump jump, wr_u64 count) {
    wr_mrg_jump total = {{{{1, 0, 0}}, {{1, 0, 0}}}};
    for (; count > 0; count /= 2) {
        if (count % 2 != 0) {
            total = wr_mrg_combine(total, jump);
        }
        jump = wr_mrg_combine(jump, jump);
    }
    return total;
}

WARPROOM_FUNCTION wr_mrg_jump wr_mrg_one_step(void) {
    const wr_mrg_jump x = {{{{0, 1, 0}}, {{0, 1, 0}}}};
    return x;
}

/// One step, squared 76 times.
WARPROOM_FUNCTION wr_mrg_jump wr_mrg_one_substream(void) {
    const wr_mrg_jump jump = {
        {{{82758667U, 1871391091U, 4127413238U}}, {{1511326704U, 3759209742U, 1610795712U}}}};
    return jump;
}

/// One step, squared 127 times.
WARPROOM_FUNCTION wr_mrg_jump wr_mrg_one_stream(void) {
    const wr_mrg_jump jump = {
        {{{2427906178U, 3580155704U, 949770784U}}, {{1464411153U, 277697599U, 1610723613U}}}};
    return jump;
}

WARPROOM_FUNCTION void wr_mrg_discard(wr_mrg_state* state, wr_u64 count) {
    wr_mrg_advance(state, wr_mrg_repeat(wr_mrg_one_step(), count));
}

/// The state that cuRAND makes of the same seed.
WARPROOM_FUNCTION wr_mrg_state wr_mrg_seeded(wr_u64 seed) {
    const wr_u64 halves[2] = {seed == 0 ? 1 : (wr_u32)seed ^ 0x55555555U,
                              seed == 0 ? 1 : (wr_u32)(seed >> 32) ^ 0xAAAAAAAAU};
    wr_mrg_state state;
    WARPROOM_UNROLL
    for (int i = 0; i < 6; ++i) {
        state.part[i / 3].at[i % 3] = wr_mrg_remainder(12345 * halves[i % 2], i / 3);
    }
    return state;
}

/// A part that is all zero stays so for ever.
WARPROOM_FUNCTION bool wr_mrg_is_valid(wr_mrg_state state) {
    bool valid = true;
    for (int part = 0; part < 2; ++part) {
        const wr_triple x = state.part[part];
        const wr_u32 modulus = wr_mrg_modulus(part);
        valid = valid && (x.at[0] | x.at[1] | x.at[2]) != 0 && x.at[0] < modulus && x.at[1] < modulus &&
                x.at[2] < modulus;
    }
    return valid;
}

WARPROOM_FUNCTION void wr_mrg_enter(wr_mrg_state* state, wr_u64 stream, wr_u64 substream) {
    wr_mrg_advance(state, wr_mrg_repeat(wr_mrg_one_stream(), stream));
    wr_mrg_advance(state, wr_mrg_repeat(wr_mrg_one_substream(), substream));
}

#ifdef WARPROOM_HAS_DOUBLES
/// The published generator's double, in (0, 1).
WARPROOM_FUNCTION double wr_mrg_double(wr_u32 output) {
    return output * (1.0 / 4294967088.0);
}
#endif
