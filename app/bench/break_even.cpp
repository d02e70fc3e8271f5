#include "app/bench/bench_rig.hpp"

namespace warproom::bench {

// Both times are close to straight lines, so each guess lies where the lines through a small size and the
// last guess cross.
Figure find_break_even(BenchRig& rig, const LoopbackLink& link, int repeats) {
    if (rig.ways().front() != Way::local) {
        return std::nullopt;
    }
    const auto lead_s = [&](double bytes) {
        std::map<Way, std::vector<double>> seconds;
        for (int repeat = 0; repeat < repeats; ++repeat) {
            for (const Way way : rig.ways()) {
                seconds[way].push_back(rig.run_probe(way, "copy", static_cast<std::size_t>(bytes)).seconds);
            }
        }
        return *median(seconds[Way::local]) - *median(seconds[Way::forwarded]);
    };
    constexpr double small = 1e5;
    constexpr double largest = 4e9;
    const double small_lead_s = lead_s(small);
    double guess = small_lead_s * link.bytes_per_second;
    for (int round = 0; round < 2 && guess > small && guess < largest; ++round) {
        guess = small + (guess - small) * small_lead_s / (small_lead_s - lead_s(guess));
    }
    return guess > small && guess < largest ? Figure(guess) : std::nullopt;
}

} // namespace warproom::bench
