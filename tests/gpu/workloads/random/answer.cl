// answer.hpp in OpenCL C, to follow random.cl and question.h. A refused question is left unanswered.

#define ANSWER_FROM(G, source)                                                                               \
    wr_##G##_discard(&source, asked.offset);                                                                 \
    wr_##G twin = source;                                                                                    \
    for (int i = 0; i < 6 && asked.generator == ask_mrg32k3a; ++i) {                                         \
        answer->exact.state[i] = ((wr_u32*)&source)[i];                                                      \
    }                                                                                                        \
    for (int i = 0; i < 16; ++i) {                                                                           \
        answer->exact.outputs[i] = wr_##G##_next(&source);                                                   \
        answer->exact.doubles[i] = wr_##G##_uniform_double(&twin);                                           \
    }                                                                                                        \
    for (int i = 0; i < 4; ++i) {                                                                            \
        answer->exact.floats[i] = wr_##G##_uniform_float(&source);                                           \
        answer->exact.bounded[i] = wr_##G##_below(&source, 0xC0000000U >> 9 * i);                            \
        answer->floats[i] = wr_##G##_normal(&source);                                                        \
        answer->floats[4 + i] = wr_##G##_exponential(&source);                                               \
        answer->doubles[i] = wr_##G##_normal_double(&source);                                                \
        answer->doubles[4 + i] = wr_##G##_exponential_double(&source);                                       \
        answer->exact.counts[i] = wr_##G##_poisson(&source, 0.5 * (1 << 4 * i));                             \
    }

__kernel void answer_all(__global const Question* questions, __global Answer* answers) {
    const Question asked = questions[wr_work_item()];
    const wr_u32* w = asked.words;
    __global Answer* answer = answers + wr_work_item();
    const wr_mrg_state origin = {{{{w[0], w[1], w[2]}}, {{w[3], w[4], w[5]}}}};
    const wr_tinymt_parameters parameters = {w[0], w[1], w[2], {w[3], w[4], w[5], w[6]}};
    wr_philox philox;
    wr_threefry threefry;
    wr_mrg32k3a mrg;
    wr_tinymt32 tiny;
    wr_randu randu;

    if (asked.has_words && asked.generator <= ask_threefry) {
        const wr_block counter = {{w[0], w[1], w[2], w[3]}};
        const wr_block key = {{w[4], w[5], w[6], w[7]}};
        const wr_block block = asked.generator == ask_philox ? wr_philox_block(counter, w[4], w[5])
                                                             : wr_threefry_block(counter, key);
        for (int i = 0; i < 4; ++i) {
            answer->exact.outputs[i] = block.word[i];
        }
    } else if (asked.generator == ask_philox && wr_philox_start(&philox, asked.seed, asked.stream)) {
        ANSWER_FROM(philox, philox)
    } else if (asked.generator == ask_threefry && wr_threefry_start(&threefry, asked.seed, asked.stream)) {
        ANSWER_FROM(threefry, threefry)
    } else if (asked.generator == ask_mrg32k3a &&
               (asked.has_words
                    ? wr_mrg32k3a_start_from(&mrg, origin, asked.stream, asked.substream)
                    : wr_mrg32k3a_start_substream(&mrg, asked.seed, asked.stream, asked.substream))) {
        ANSWER_FROM(mrg32k3a, mrg)
    } else if (asked.generator == ask_tinymt32 &&
               (asked.has_words ? wr_tinymt32_start_with(&tiny, parameters, asked.seed, asked.stream)
                                : wr_tinymt32_start(&tiny, asked.seed, asked.stream))) {
        ANSWER_FROM(tinymt32, tiny)
    } else if (asked.generator == ask_randu && wr_randu_start(&randu, asked.seed, asked.stream)) {
        ANSWER_FROM(randu, randu)
    }
}
