#include "app/bench/comparisons.hpp"

#include <warproom/random_fill.hpp>

#if __has_include(<Random123/philox.h>)
#define HAS_RANDOM123
#include <Random123/philox.h>
#endif

namespace warproom::bench {
namespace {

constexpr std::size_t host_floats = 1 << 22;

constexpr Comparison comparisons[]{
    {"philox_uniform", "memset", 1 << 28, 0.95},
    {"philox_uniform", "curand_philox_uniform", 1 << 28, 1.0},
    {"philox_uniform", "curand_dynamic_philox_uniform", 1 << 28, 1.0},
    {"philox_normal", "curand_philox_normal", 1 << 28, 1.1},
    {"philox_normal", "curand_dynamic_philox_normal", 1 << 28, 1.1},
    {"mrg32k3a_uniform", "curand_mrg32k3a_uniform", 1 << 28, 1.3},
    {"mrg32k3a_uniform", "curand_dynamic_mrg32k3a_uniform", 1 << 28, 1.3},
    {"mrg32k3a_substreams", "curand_init", 1 << 20, 10},
    {"cpu_philox_uniform", "random123_philox_uniform", host_floats, 3},
};

void time_processor(Timings& timings, int repeats) {
    std::vector<float> ours(host_floats);
    std::vector<float> theirs(host_floats);
    const auto measure = [&](const char* name, const auto& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        timings[name].push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    };
    for (std::uint32_t seed = 0; std::cmp_less(seed, repeats); ++seed) {
        random::Philox generator(seed);
        measure("cpu_philox_uniform", [&] {
            fill_on_host(ours.data(), ours.size(), generator, random::Uniform{}, {.threads = 1});
        });
#ifdef HAS_RANDOM123
        measure("random123_philox_uniform", [&, out = theirs.data()] {
            for (std::uint32_t block = 0; block < host_floats / 4; ++block) {
                const philox4x32_ctr_t words =
                    philox4x32(philox4x32_ctr_t{{block}}, philox4x32_key_t{{seed}});
                for (unsigned at = 0; at < 4; ++at) {
                    out[4 * block + at] = wr_uniform_float(words.v[at]);
                }
            }
        });
        if (ours != theirs) {
            throw Failure(Cause::internal, "Warproom's Philox and Random123's differ. Please report this.");
        }
#endif
    }
}

} // namespace

void bench_random(const Options& options) {
    Timings timings;
    const std::optional<std::string> gpu = time_own_gpu("random-probe", timings, options.repeats);
    if (gpu && !timings.contains("curand_philox_uniform")) {
        cli::say("cuRAND is missing. To compare with it, install it and build Warproom again");
    }
    time_processor(timings, options.repeats);
    const std::string vectors =
        std::array{"none", "AVX2", "AVX-512"}.at(static_cast<std::size_t>(random::best_vectors()));
    print_comparisons(comparisons, timings, options,
                      "GPU: " + gpu.value_or("none") + ". Vector instructions: " + vectors + ".",
                      cli::JsonObject().add("gpu", gpu).add("vectors", vectors));
}

} // namespace warproom::bench
