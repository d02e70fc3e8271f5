#pragma once

// RANDU, the bad example: x becomes 65539 x modulo 2^31. As 65539 = 2^16 + 3, each output is 6 times the last
// less 9 times the one before, so its triples lie on 15 planes.

#include "dialect.h"

/// The period is only 2^29.
#define WARPROOM_RANDU_STREAMS 512U
#define WARPROOM_RANDU_STREAM_LENGTH 1048576U

/// An even seed shortens the period, and 0 stays 0.
WARPROOM_FUNCTION bool wr_randu_is_valid(wr_u64 seed) {
    return seed % 2 == 1 && seed <= 0x7FFFFFFFU;
}

WARPROOM_FUNCTION wr_u32 wr_randu_after(wr_u32 x, wr_u64 steps) {
    for (wr_u32 multiplier = 65539; steps > 0; steps /= 2, multiplier *= multiplier) {
        x *= steps % 2 != 0 ? multiplier : 1;
    }
    return x & 0x7FFFFFFFU;
}
