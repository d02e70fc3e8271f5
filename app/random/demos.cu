// random-numbers: the demos of the desktop, and `warproom random --device`. A demo prints a JSON object a
// line.

#include "app/random/commands.hpp"
#include "gpu/workloads/random/battery.hpp"
#include "gpu/workloads/random/device_array.cuh"

#include <warproom/random_fill.hpp>

#include <chrono>

namespace warproom::random {
namespace {

#ifdef WARPROOM_CPU_DEVICE
constexpr bool on_gpu = false;
#else
constexpr bool on_gpu = true;
#endif

constexpr std::uint64_t most_darts = std::uint64_t{1} << (on_gpu ? 34 : 26);
constexpr std::size_t timed_on_device = 1 << (on_gpu ? 25 : 21);
constexpr unsigned block_size = 128;
constexpr unsigned stream_count = 512; ///< all that RANDU has
constexpr unsigned bins = 40;

using Count = unsigned long long; ///< as atomicAdd knows it

/// Throws darts at the unit square, and counts those inside the quarter circle.
template <class G>
__device__ Count count_hits(G generator, std::uint64_t darts) {
    Count hits = 0;
    for (std::uint64_t dart = 0; dart < darts; ++dart) {
        const float x = uniform(generator);
        const float y = uniform(generator);
        hits += x * x + y * y < 1;
    }
    return hits;
}

/// The threads share out one stream, so the darts are the same however many threads there are.
template <class G>
__global__ void throw_from_one_stream(G generator, std::uint64_t darts_each, Count* hits) {
    generator.discard(2 * darts_each * (blockIdx.x * blockDim.x + threadIdx.x));
    atomicAdd(hits, count_hits(generator, darts_each));
}

template <class G>
__device__ G stream_of_thread(std::uint64_t seed, bool shared_seed) {
    return shared_seed ? G(seed) : thread_stream<G>(seed);
}

template <class G>
__global__ void throw_from_each_thread(std::uint64_t seed, bool shared_seed, std::uint64_t darts_each,
                                       Count* hits) {
    atomicAdd(hits, count_hits(stream_of_thread<G>(seed, shared_seed), darts_each));
}

/// A row for each thread.
template <class G>
__global__ void draw_picture(std::uint64_t seed, bool shared_seed, unsigned width, unsigned* shades) {
    G generator = stream_of_thread<G>(seed, shared_seed);
    for (unsigned x = 0; x < width; ++x) {
        shades[threadIdx.x * width + x] = below(generator, 256);
    }
}

enum Shape { flat, bell, decay, counts, shapes };

struct Range {
    const char* name;
    float from;
    float to;
};
constexpr float poisson_mean = 18;
constexpr Range ranges[shapes]{
    {"uniform", 0, 1}, {"normal", -4, 4}, {"exponential", 0, 5}, {"poisson", -0.5, bins - 0.5}};

template <class G>
__global__ void fill_histogram(std::uint64_t seed, Shape shape, Range range, unsigned samples,
                               unsigned* histogram) {
    __shared__ unsigned own[bins]; // threads contend for shared memory at far less cost than for global
    if (threadIdx.x < bins) {
        own[threadIdx.x] = 0;
    }
    __syncthreads();
    G generator = thread_stream<G>(seed);
    for (unsigned at = blockIdx.x * blockDim.x + threadIdx.x; at < samples; at += gridDim.x * blockDim.x) {
        const float value = shape == flat    ? uniform(generator)
                            : shape == bell  ? normal(generator)
                            : shape == decay ? exponential(generator)
                                             : poisson(generator, poisson_mean);
        const float place = (value - range.from) / (range.to - range.from) * bins;
        if (place >= 0 && place < bins) {
            atomicAdd(&own[static_cast<unsigned>(place)], 1);
        }
    }
    __syncthreads();
    if (threadIdx.x < bins) {
        atomicAdd(&histogram[threadIdx.x], own[threadIdx.x]);
    }
}

template <class Value>
std::string as_json(const std::vector<Value>& values) {
    std::string text;
    for (const Value value : values) {
        text += (text.empty() ? "" : ",") + std::to_string(value);
    }
    return "[" + text + "]";
}

void make_outputs_on_device(AnyGenerator& generator, std::span<std::uint32_t> outputs) {
    const DeviceArray<std::uint32_t> words(outputs.size());
    std::visit([&](auto& chosen) { check(fill_on_device(words.data(), outputs.size(), chosen)); }, generator);
    words.copy_to(outputs.data());
}

void report_estimate(const char* series, std::uint64_t darts, Count hits) {
    std::printf(R"({"series": "%s", "darts": %llu, "estimate": %.12f})"
                "\n",
                series, Count{darts}, 4.0 * hits / darts);
}

/// Each round doubles the darts thrown so far.
template <class G>
void estimate_pi(G generator) {
    const DeviceArray<Count> hits(1);
    for (std::uint64_t thrown = 0, darts = block_size; thrown < most_darts; darts = thrown) {
        const auto blocks = static_cast<unsigned>(std::clamp<std::uint64_t>(darts >> 20, 1, 1024));
        throw_from_one_stream<<<blocks, block_size>>>(generator, darts / blocks / block_size, hits.data());
        generator.discard(2 * darts);
        thrown += darts;
        report_estimate("own", thrown, hits.values().front());
    }
}

template <class G>
void show_shared_seed(std::uint64_t seed) {
    constexpr unsigned width = 96;
    constexpr unsigned threads = 32;
    for (const bool shared : {false, true}) {
        const char* series = shared ? "shared" : "own";
        const DeviceArray<unsigned> shades(width * threads);
        draw_picture<G><<<1, threads>>>(seed, shared, width, shades.data());
        std::printf(R"({"series": "%s", "width": %u, "shades": %s})"
                    "\n",
                    series, width, as_json(shades.values()).c_str());
        for (std::uint64_t each = 1; each <= 1 << 15; each *= 2) {
            const DeviceArray<Count> hits(1);
            throw_from_each_thread<G>
                <<<stream_count / block_size, block_size>>>(seed, shared, each, hits.data());
            report_estimate(series, each * stream_count, hits.values().front());
        }
    }
}

template <class G>
void make_histograms(std::uint64_t seed, unsigned samples) {
    for (const Shape shape : {flat, bell, decay, counts}) {
        const Range range = ranges[shape];
        const DeviceArray<unsigned> histogram(bins);
        fill_histogram<G>
            <<<stream_count / block_size, block_size>>>(seed, shape, range, samples, histogram.data());
        std::printf(
            R"({"distribution": "%s", "from": %g, "to": %g, "poisson_mean": %g, "samples": %u, "counts": %s})"
            "\n",
            range.name, range.from, range.to, poisson_mean, samples, as_json(histogram.values()).c_str());
    }
}

/// RANDU appears beside the others, whichever seed they have.
SequenceChoice choose(const std::string& generator, std::uint64_t seed) {
    return {.generator = generator, .seed = generator == Randu::name ? (seed | 1) & Randu::highest : seed};
}

void list_triples(const SequenceChoice& chosen) {
    for (const SequenceChoice& choice : {chosen, choose(Randu::name, chosen.seed)}) {
        std::printf(R"({"generator": "%s", "words": %s})"
                    "\n",
                    choice.generator.c_str(),
                    as_json(Sequence(choice, make_outputs_on_device).scaled_words(3 * 5000)).c_str());
    }
}

void run_batteries(std::uint64_t seed) {
    for (const char* name : generator_names) {
        test({.sequence = choose(name, seed), .json = true}, make_outputs_on_device);
    }
    test({.sequence = {.seed = seed, .streams = 16, .shared_seed = true}, .json = true},
         make_outputs_on_device);
}

/// The best of a few tries, after one that loads code and touches memory.
template <class Timed>
double best_rate(std::size_t count, Timed seconds) {
    seconds();
    return count / std::min({seconds(), seconds(), seconds()});
}

template <class G>
void compare_speeds(G generator) {
    std::vector<float> host(1 << 23);
    const auto host_rate = [&](unsigned threads) {
        return best_rate(host.size(), [&] {
            const auto start = std::chrono::steady_clock::now();
            fill_on_host(host.data(), host.size(), generator, Uniform{}, {.threads = threads});
            return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        });
    };
    const DeviceArray<float> device(timed_on_device);
    const double device_rate = best_rate(timed_on_device, [&] {
        return device_seconds([&] { check(fill_on_device(device.data(), timed_on_device, generator)); });
    });
    std::printf(
        R"({"generator": "%s", "one_thread": %g, "all_threads": %g, "threads": %u, "device": %g, "on_gpu": %s})"
        "\n",
        G::name, host_rate(1), host_rate(0), std::thread::hardware_concurrency(), device_rate,
        on_gpu ? "true" : "false");
}

template <class G>
void run_demo(const Request& request, G generator) {
    const std::uint64_t seed = request.sequence.seed;
    if (request.command == "pi") {
        estimate_pi(generator);
    } else if (request.command == "histograms") {
        make_histograms<G>(
            seed, static_cast<unsigned>(std::min<std::uint64_t>(request.count.value_or(100'000), 1 << 26)));
    } else if (request.command == "triples") {
        list_triples(request.sequence);
    } else if (request.command == "shared-seed") {
        show_shared_seed<G>(seed);
    } else if (request.command == "battery") {
        run_batteries(seed);
    } else {
        compare_speeds(Philox());
        compare_speeds(Threefry());
        compare_speeds(Mrg32k3a());
        compare_speeds(TinyMt32());
    }
}

int carry_out(const Request& request) {
    if (request.command == "generate" || request.command == "test") {
        return (request.command == "test" ? test : generate)(request, make_outputs_on_device);
    }
    std::visit([&](auto generator) { run_demo(request, generator); },
               make_generator(request.sequence.generator, request.sequence.seed));
    return EXIT_SUCCESS;
}

} // namespace
} // namespace warproom::random

int main(int argc, char** argv) {
    return warproom::random::serve_request(argc, argv,
                                           {"pi", "histograms", "triples", "shared-seed", "battery", "speed"},
                                           warproom::random::carry_out);
}
