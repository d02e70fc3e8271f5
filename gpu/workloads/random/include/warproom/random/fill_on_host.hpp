#pragma once

// Bulk fill on the CPU, with threads and vector instructions.

#include "fillers.hpp"
#include "vector_blocks.hpp"

#include <algorithm>
#include <thread>
#include <vector>

namespace warproom::random {

/// Neither changes the numbers.
struct HostOptions {
    unsigned threads = 0;              ///< at most; 0 for one a core
    Vectors vectors = Vectors::avx512; ///< at most
};

namespace detail {

/// Hands out words that were made beforehand.
struct Replay : GeneratorBase<Replay> {
    static constexpr const char* name = "replay";

    WARPROOM_HOST_DEVICE Replay(std::uint64_t /*seed*/, std::uint64_t /*stream*/) {}
    WARPROOM_HOST_DEVICE std::uint32_t next() { return *word++; }
    WARPROOM_HOST_DEVICE void discard(std::uint64_t count) { word += count; }

    const std::uint32_t* word = nullptr;
};

template <class Value, class G, class Filler>
void draw_each(Value* out, std::size_t count, G& generator, const Filler& filler) {
    G local = generator; // which the compiler can keep in registers, as `out` cannot point to it
    std::size_t at = 0;
    for (; count - at >= Filler::values_per_draw; at += Filler::values_per_draw) {
        filler.draw(local, out + at);
    }
    if (at < count) {
        Value last[Filler::values_per_draw];
        filler.draw(local, last);
        out[at] = last[0];
    }
    generator = local;
}

template <class Value, class G, class Filler>
void fill_part(Value* out, std::size_t count, G& generator, const Filler& filler,
               [[maybe_unused]] Vectors vectors) {
    if constexpr (!is_counter_based<G>) {
        draw_each(out, count, generator, filler);
    } else if constexpr (sizeof(Value) == 4 && std::is_same_v<Filler, DefaultFiller<Value>>) {
        const std::size_t lead = std::min<std::size_t>(count, (4 - generator.state().used) % 4);
        draw_each(out, lead, generator, filler);
        const std::size_t made = 4 * make_blocks(out + lead, (count - lead) / 4, generator, vectors);
        generator.discard(made);
        draw_each(out + lead + made, count - lead - made, generator, filler);
    } else {
        constexpr std::size_t batch = 1536;
        std::uint32_t words[outputs_taken<Value, G, Filler>(batch)];
        for (std::size_t at = 0; at < count; at += batch) {
            const std::size_t values = std::min(batch, count - at);
            fill_part(words, outputs_taken<Value, G, Filler>(values), generator, Outputs{}, vectors);
            Replay replay(0, 0);
            replay.word = words;
            draw_each(out + at, values, replay, filler);
        }
    }
}

/// Waits for its threads, also when starting one of them throws.
struct Crew {
    ~Crew() {
        for (std::thread& thread : threads) {
            thread.join();
        }
    }

    std::vector<std::thread> threads;
};

} // namespace detail

/// Fills host memory with what `count` draws in a row would give, and moves the generator past them.
template <class Value, class G, class Filler = DefaultFiller<Value>>
void fill_on_host(Value* out, std::size_t count, G& generator, Filler filler = {}, HostOptions options = {}) {
    static_assert(follows_the_rules<G>());
    constexpr std::size_t worth_a_thread = 1 << 18;
    const Vectors vectors = std::min(options.vectors, best_vectors());
    std::size_t parts = count / worth_a_thread;
    if (parts > 1) {
        parts = std::min<std::size_t>(parts, options.threads != 0 ? options.threads
                                                                  : std::thread::hardware_concurrency());
    }

    detail::Crew crew;
    for (; parts > 1; --parts) {
        const std::size_t share = count / parts / 64 * 64;
        crew.threads.emplace_back(
            [=]() mutable { detail::fill_part(out, share, generator, filler, vectors); });
        generator.discard(outputs_taken<Value, G, Filler>(share));
        out += share;
        count -= share;
    }
    detail::fill_part(out, count, generator, filler, vectors);
}

} // namespace warproom::random
