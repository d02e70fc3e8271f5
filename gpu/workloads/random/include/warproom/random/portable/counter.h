#pragma once

// Philox4x32-10 and Threefry4x32-20, after Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy
// as 1, 2, 3" (2011). Each scrambles a 128-bit counter under a key, so any output is reached at once.

#include "dialect.h"

#define WARPROOM_PHILOX_MULTIPLIER_0 0xD2511F53U
#define WARPROOM_PHILOX_MULTIPLIER_1 0xCD9E8D57U
#define WARPROOM_PHILOX_KEY_STEP_0 0x9E3779B9U
#define WARPROOM_PHILOX_KEY_STEP_1 0xBB67AE85U
#define WARPROOM_THREEFRY_PARITY 0x1BD11BDAU

typedef struct wr_block {
    wr_u32 word[4];
} wr_block;

WARPROOM_FUNCTION wr_block wr_philox_block(wr_block counter, wr_u32 key0, wr_u32 key1) {
    wr_block x = counter;
    WARPROOM_UNROLL
    for (int round = 0; round < 10; ++round) {
        const wr_u64 first = (wr_u64)WARPROOM_PHILOX_MULTIPLIER_0 * x.word[0];
        const wr_u64 second = (wr_u64)WARPROOM_PHILOX_MULTIPLIER_1 * x.word[2];
        x.word[0] = (wr_u32)(second >> 32) ^ x.word[1] ^ key0;
        x.word[1] = (wr_u32)second;
        x.word[2] = (wr_u32)(first >> 32) ^ x.word[3] ^ key1;
        x.word[3] = (wr_u32)first;
        key0 += WARPROOM_PHILOX_KEY_STEP_0;
        key1 += WARPROOM_PHILOX_KEY_STEP_1;
    }
    return x;
}

/// How far a round of Threefry rotates in its first or second mix.
WARPROOM_FUNCTION int wr_threefry_rotation(int round, int mix) {
    const int distances[8][2] = {{10, 26}, {11, 21}, {13, 27}, {23, 5},
                                 {6, 20},  {17, 11}, {25, 10}, {18, 20}};
    return distances[round % 8][mix];
}

WARPROOM_FUNCTION wr_block wr_threefry_block(wr_block counter, wr_block key) {
    const wr_u32 parity = WARPROOM_THREEFRY_PARITY ^ key.word[0] ^ key.word[1] ^ key.word[2] ^ key.word[3];
    const wr_u32 keys[5] = {key.word[0], key.word[1], key.word[2], key.word[3], parity};
    wr_block x = counter;
    WARPROOM_UNROLL
    for (int i = 0; i < 4; ++i) {
        x.word[i] += keys[i];
    }
    WARPROOM_UNROLL
    for (int round = 0; round < 20; ++round) {
        WARPROOM_UNROLL
        for (int mix = 0; mix < 2; ++mix) {
            const int other = (round + mix) % 2 == 0 ? 1 : 3;
            const int distance = wr_threefry_rotation(round, mix);
            x.word[2 * mix] += x.word[other];
            x.word[other] = (x.word[other] << distance | x.word[other] >> (32 - distance)) ^ x.word[2 * mix];
        }
        if (round % 4 == 3) {
            const int injection = round / 4 + 1;
            WARPROOM_UNROLL
            for (int i = 0; i < 4; ++i) {
                x.word[i] += keys[(injection + i) % 5];
            }
            x.word[3] += (wr_u32)injection;
        }
    }
    return x;
}

typedef enum { wr_philox_cipher, wr_threefry_cipher } wr_cipher;

/// The counter's low half numbers the blocks of a stream. It never carries into the high half, which is the
/// stream's number, so no stream can run into another.
typedef struct wr_counter_state {
    wr_u32 key[2];
    wr_block counter;
    wr_block outputs; ///< of `counter`
    wr_u32 used;      ///< how many of those have been given out: 0 to 3
} wr_counter_state;

/// Moves to the first output of a later block.
WARPROOM_FUNCTION void wr_counter_skip_blocks(wr_counter_state* state, wr_cipher cipher, wr_u64 blocks) {
    const wr_u64 block = wr_join(state->counter.word[0], state->counter.word[1]) + blocks;
    const wr_block key = {{state->key[0], state->key[1], 0, 0}};
    state->counter.word[0] = (wr_u32)block;
    state->counter.word[1] = (wr_u32)(block >> 32);
    state->outputs = cipher == wr_philox_cipher ? wr_philox_block(state->counter, key.word[0], key.word[1])
                                                : wr_threefry_block(state->counter, key);
    state->used = 0;
}

WARPROOM_FUNCTION void wr_counter_start(wr_counter_state* state, wr_cipher cipher, wr_u64 seed,
                                        wr_u64 stream) {
    const wr_block first = {{0, 0, (wr_u32)stream, (wr_u32)(stream >> 32)}};
    state->key[0] = (wr_u32)seed;
    state->key[1] = (wr_u32)(seed >> 32);
    state->counter = first;
    wr_counter_skip_blocks(state, cipher, 0);
}

WARPROOM_FUNCTION wr_u32 wr_counter_next(wr_counter_state* state, wr_cipher cipher) {
    // Not word[used]: an index that varies would move the words out of a GPU's registers.
    const wr_block now = state->outputs;
    const wr_u32 used = state->used++;
    if (used == 3) {
        wr_counter_skip_blocks(state, cipher, 1);
    }
    return used == 0 ? now.word[0] : used == 1 ? now.word[1] : used == 2 ? now.word[2] : now.word[3];
}

WARPROOM_FUNCTION void wr_counter_discard(wr_counter_state* state, wr_cipher cipher, wr_u64 count) {
    const wr_u32 words = state->used + (wr_u32)(count % 4);
    wr_counter_skip_blocks(state, cipher, count / 4 + words / 4);
    state->used = words % 4;
}
