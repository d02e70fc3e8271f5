#pragma once

#include <warproom/random.hpp>

#include "question.h"

namespace warproom::random {

template <class G>
WARPROOM_HOST_DEVICE void answer_from(G generator, std::uint64_t offset, Answer& answer) {
    generator.discard(offset);
    if constexpr (std::is_same_v<G, Mrg32k3a>) {
        for (int i = 0; i < 6; ++i) {
            answer.exact.state[i] = generator.state().part[i / 3].at[i % 3];
        }
    }
    G twin = generator;
    for (int i = 0; i < 16; ++i) {
        answer.exact.outputs[i] = generator.next();
        answer.exact.doubles[i] = uniform<double>(twin);
    }
    for (int i = 0; i < 4; ++i) {
        answer.exact.floats[i] = uniform(generator);
        answer.exact.bounded[i] = below(generator, 0xC0000000U >> 9 * i);
        answer.floats[i] = normal(generator);
        answer.floats[4 + i] = exponential(generator);
        answer.doubles[i] = normal<double>(generator);
        answer.doubles[4 + i] = exponential<double>(generator);
        answer.exact.counts[i] = poisson(generator, 0.5 * (1 << 4 * i));
    }
}

WARPROOM_HOST_DEVICE inline Answer answer_to(const Question& asked) {
    const std::uint32_t* w = asked.words;
    const bool has_words = asked.has_words != 0;
    Answer answer{};
    if (has_words && asked.generator <= ask_threefry) {
        const wr_block counter{{w[0], w[1], w[2], w[3]}};
        const wr_block block = asked.generator == ask_philox
                                   ? wr_philox_block(counter, w[4], w[5])
                                   : wr_threefry_block(counter, {{w[4], w[5], w[6], w[7]}});
        for (int i = 0; i < 4; ++i) {
            answer.exact.outputs[i] = block.word[i];
        }
    } else if (asked.generator == ask_philox) {
        answer_from(Philox(asked.seed, asked.stream), asked.offset, answer);
    } else if (asked.generator == ask_threefry) {
        answer_from(Threefry(asked.seed, asked.stream), asked.offset, answer);
    } else if (asked.generator == ask_mrg32k3a) {
        const wr_mrg_state origin{{{{w[0], w[1], w[2]}}, {{w[3], w[4], w[5]}}}};
        answer_from(has_words ? Mrg32k3a(origin, asked.stream, asked.substream)
                              : Mrg32k3a(asked.seed, asked.stream, asked.substream),
                    asked.offset, answer);
    } else if (asked.generator == ask_tinymt32) {
        const wr_tinymt_parameters parameters{w[0], w[1], w[2], {w[3], w[4], w[5], w[6]}};
        answer_from(has_words ? TinyMt32(parameters, asked.seed, asked.stream)
                              : TinyMt32(asked.seed, asked.stream),
                    asked.offset, answer);
    } else {
        answer_from(Randu(asked.seed, asked.stream), asked.offset, answer);
    }
    return answer;
}

} // namespace warproom::random
